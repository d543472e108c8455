/* redact IN OUT: covers the boxes that a detector attaches to each frame. */
#include <gst/video/video.h>

#include "run_to_end.h"

/* Stands in for a detector element, and "finds" the same two things on every frame. */
static GstPadProbeReturn detect(GstPad* pad G_GNUC_UNUSED, GstPadProbeInfo* info,
                                gpointer data G_GNUC_UNUSED) {
  GstBuffer* frame = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(info));
  gst_buffer_add_video_region_of_interest_meta(frame, "face", 550, 200, 180, 210);
  gst_buffer_add_video_region_of_interest_meta(frame, "plate", 950, 560, 180, 50);
  GST_PAD_PROBE_INFO_DATA(info) = frame;
  return GST_PAD_PROBE_OK;
}

int main(int argc, char** argv) {
  g_autoptr(GstElement) pipeline =
      between_files(argc, argv,
                    "clscale video-direction=auto size-multiple=2 ! " PLAYABLE
                    " ! "
                    "clblur name=blur roi=face,plate roi-hold=5 margin=0.1");
  g_autoptr(GstElement) blur = gst_bin_get_by_name(GST_BIN(pipeline), "blur");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(blur, "sink");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, detect, NULL, NULL);
  return run_to_end(pipeline);
}
