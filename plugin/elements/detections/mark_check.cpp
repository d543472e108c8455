#include "elements/detections/mark_check.hpp"

#include "elements/detections/region_metas.hpp"
#include "elements/detections/upstream.hpp"

namespace clvideo {
namespace {

constexpr const char* kAnnouncement = "GstClvideoRegions";

}  // namespace

MiniObjectPtr<GstEvent> new_regions_announcement() {
  return MiniObjectPtr<GstEvent>(gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM_STICKY,
                                                      gst_structure_new_empty(kAnnouncement)));
}

bool is_regions_announcement(GstEvent* event) {
  return gst_event_has_name(event, kAnnouncement) != FALSE;
}

bool has_regions_announcement(GstPad* pad) {
  for (guint index = 0;; ++index) {
    const MiniObjectPtr<GstEvent> event(
        gst_pad_get_sticky_event(pad, GST_EVENT_CUSTOM_DOWNSTREAM_STICKY, index));
    if (!event || is_regions_announcement(event.get())) return event != nullptr;
  }
}

void MarkCheck::on_event(GstEvent* event) {
  if (is_regions_announcement(event)) is_announced_ = true;
  if (GST_EVENT_TYPE(event) != GST_EVENT_STREAM_START) return;
  const gchar* stream = nullptr;
  gst_event_parse_stream_start(event, &stream);
  if (stream_ != stream) is_announced_ = false;
  stream_ = stream;
}

std::optional<Doubt> MarkCheck::doubt_about(GstBuffer* frame, Size size, GstPad* sink) const {
  const ExtraRegions* extra = extra_regions_of(frame);
  const bool is_marked = extra != nullptr && extra->mark;
  if (!is_marked && !is_announced_) return std::nullopt;
  Passage passage;
  const auto marks = [](const Hop& hop) {
    return hop.is("GstClRegions") || hop.is("GstClCompositor");
  };
  for (const Hop& hop : hops_before(sink, marks)) {
    // Ours gives a frame the regions of all that went into it.
    if (!hop.is("GstClDeinterlace")) passage.add(hop);
  }
  if (passage.doubt) return passage.doubt;
  if (!is_marked || passage.deinterlaces) {
    return "An element after clregions, such as a deinterlacer, makes new frames without their "
           "regions. Use cldeinterlace, or put it before the detector's tee or after clblur.";
  }
  return extra->mark->frame != size ? std::optional<Doubt>(kLostFraming) : std::nullopt;
}

}  // namespace clvideo
