#include "pipeline/failed_end.hpp"

namespace clvideo {
namespace {

constexpr const char* kFailedField = "clvideo-failed";

GstPadProbeReturn mark_if_failed(GstPad* /*pad*/, GstPadProbeInfo* probe, gpointer reporter) {
  GstEvent* event = GST_PAD_PROBE_INFO_EVENT(probe);
  if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && static_cast<Reporter*>(reporter)->has_failed()) {
    probe->data = event = gst_event_make_writable(event);
    gst_structure_set(gst_event_writable_structure(event), kFailedField, G_TYPE_BOOLEAN, TRUE,
                      nullptr);
  }
  return GST_PAD_PROBE_OK;
}

}  // namespace

void mark_failed_ends(GstPad* source, Reporter& reporter) {
  gst_pad_add_probe(source, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, mark_if_failed, &reporter,
                    nullptr);
}

bool is_failed_end(GstEvent* event) {
  const GstStructure* fields = gst_event_get_structure(event);
  return GST_EVENT_TYPE(event) == GST_EVENT_EOS && fields != nullptr &&
         gst_structure_has_field(fields, kFailedField) != FALSE;
}

}  // namespace clvideo
