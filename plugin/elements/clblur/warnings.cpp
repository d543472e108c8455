#include "elements/clblur/warnings.hpp"

#include "base/text.hpp"

namespace clvideo {
namespace {

constexpr unsigned kFramesBeforeWarning = 30;
constexpr unsigned kFramesBeforeRepeating = 100;
constexpr size_t kMostTypesNamed = 20;

}  // namespace

void RegionWarnings::on_event(GstEvent* event, const BlurProperties& settings) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_EOS && has_looked_ && !has_selected_ &&
      !settings.roi.empty())
    warn_of_idle_roi(settings);
}

void RegionWarnings::on_doubt(const std::optional<Doubt>& doubt) {
  frames_without_doubt_ = doubt ? 0 : frames_without_doubt_ + 1;
  if (frames_without_doubt_ == kFramesBeforeRepeating) doubts_posted_.clear();
  if (doubt && doubts_posted_.insert(*doubt).second)
    post_warning(element_, "A frame is covered whole. " + *doubt, WarningOf::stream);
}

void RegionWarnings::on_unselected_type(const RoiTypes& roi, GQuark type) {
  const char* name = g_quark_to_string(type);
  if (const std::optional<std::string> near = roi.near_miss(name)) {
    post(text("near ", *near),
         text("roi lists \"", *near, "\", which does not select the type \"", name,
              "\" that has arrived. If that is to be covered, list it as it is spelt."));
  }
}

void RegionWarnings::on_frame(const BlurProperties& settings, Size frame, bool is_turn_missed) {
  check_zones(settings.zones, frame);
  frame_ = frame;
  if (is_turn_missed) {
    post(
        "turn",
        "The stream is tagged as rotated or mirrored, so a detector sees it otherwise than viewers "
        "will, and a zone may be meant either way. Put clscale video-direction=auto first.");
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

void RegionWarnings::post(const std::string& kind, const std::string& message) {
  if (posted_.insert(kind).second) post_warning(element_, message);
}

}  // namespace clvideo
