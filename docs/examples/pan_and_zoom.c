/* pan-and-zoom IN OUT: closes in on the lower right quarter of a video over one second. */
#include <gst/controller/controller.h>

#include "run_to_end.h"

static void animate(GstElement* element, const char* property, double first, double last) {
  GstControlSource* ramp = gst_interpolation_control_source_new();
  g_object_set(ramp, "mode", GST_INTERPOLATION_MODE_LINEAR, NULL);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp), 0, first);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp), GST_SECOND, last);
  gst_object_add_control_binding(GST_OBJECT(element), gst_direct_control_binding_new_absolute(
                                                          GST_OBJECT(element), property, ramp));
  gst_object_unref(ramp);
}

int main(int argc, char** argv) {
  g_autoptr(GstElement) pipeline = between_files(
      argc, argv,
      "clscale name=scale method=catrom video-direction=auto size-multiple=2 ! " PLAYABLE
      ",height=360");
  g_autoptr(GstElement) scale = gst_bin_get_by_name(GST_BIN(pipeline), "scale");
  animate(scale, "zoom", 1, 2);
  animate(scale, "zoom-x", 0.5, 0.75);
  animate(scale, "zoom-y", 0.5, 0.75);
  return run_to_end(pipeline);
}
