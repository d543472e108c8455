#include "elements/regions/warnings.hpp"

#include "plan/text.hpp"

namespace clvideo {
namespace {

constexpr unsigned kFramesBeforeWarning = 30;
constexpr size_t kMostTypesNamed = 20;

}  // namespace

void RegionWarnings::on_event(GstEvent* event, const BlurProperties& settings) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_STREAM_START && tag_is_of_stream_) is_tagged_as_turned_ = false;
  if (type == GST_EVENT_EOS && has_looked_ && !has_selected_ && !settings.roi.empty())
    warn_of_idle_roi(settings);
  if (type != GST_EVENT_TAG) return;
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event, &tags);
  GstVideoOrientationMethod turn = GST_VIDEO_ORIENTATION_IDENTITY;
  if (gst_video_orientation_from_tag(tags, &turn) == FALSE) return;
  is_tagged_as_turned_ = turn != GST_VIDEO_ORIENTATION_IDENTITY;
  tag_is_of_stream_ = gst_tag_list_get_scope(tags) == GST_TAG_SCOPE_STREAM;
}

void RegionWarnings::on_frame(const BlurProperties& settings, Size frame, bool has_been_turned) {
  check_zones(settings.zones, frame);
  frame_ = frame;
  if (is_tagged_as_turned_ && !has_been_turned && settings.has_regions()) {
    post(
        "turn",
        "The stream is tagged as rotated or mirrored, so zones and detectors see it otherwise than "
        "viewers will. Put clscale video-direction=auto before the detector and clblur.");
  }
}

void RegionWarnings::check_zones(std::span<const Zone> zones, Size frame) {
  const auto size = [](Size of) { return text(of.width, 'x', of.height); };
  for (const Zone& zone : zones) {
    const Box box = zone.in(frame).box;
    const auto named = [&] { return text("The zone \"", zone.typed, "\" in regions"); };
    if (box.within(Box::of(Rect::of(frame))).empty() && !posted_.contains("outside")) {
      post("outside", text(named(), " covers nothing of the ", size(frame),
                           " frame. Move it, or write it with %."));
    } else if (zone.lengths == std::vector<Length>{{0}, {0}, {1}, {1}}) {
      post("unit", named() + " covers one pixel. For the whole frame, write 0,0,100%,100%.");
    }
    if (frame_ && *frame_ != frame && zone.counts_pixels()) {
      post("size",
           text(named(), " is in pixels, and the frame has changed from ", size(*frame_), " to ",
                size(frame), ". Write it with % to keep its place in the picture."));
    }
  }
}

void RegionWarnings::on_detections(const BlurProperties& settings,
                                   std::span<const Detection> detections, bool any_selected) {
  has_looked_ = true;
  has_selected_ = has_selected_ || any_selected;
  if (has_selected_ || detections.empty()) return;
  for (const Detection& each : detections) {
    if (types_seen_.size() < kMostTypesNamed) types_seen_.insert(each.type);
  }
  if (++frames_with_detections_ == kFramesBeforeWarning) warn_of_idle_roi(settings);
}

void RegionWarnings::warn_of_idle_roi(const BlurProperties& settings) {
  std::string seen;
  bool lacked_confidence = false;
  for (const GQuark type : types_seen_) {
    seen += text(seen.empty() ? "" : ", ",
                 type != 0 ? text('"', g_quark_to_string(type), '"') : "one with no name");
    lacked_confidence = lacked_confidence || settings.roi.selects(g_quark_to_string(type));
  }
  const std::string cure =
      seen.empty()
          ? "No detections arrived. If there should be some, check the detector, and that nothing "
            "after it drops them, as videocrop does."
          : text("The types seen are ", seen, ". ",
                 lacked_confidence ? "Lower min-confidence."
                                   : "List those to cover, with commas between them, or write *.");
  post("idle", text("roi=\"", settings.roi.typed(), "\" has selected nothing. ", cure));
}

void RegionWarnings::post(const std::string& kind, const std::string& message, WarningOf of) {
  if (posted_.insert(kind).second) post_warning(element_, message, of);
}

}  // namespace clvideo
