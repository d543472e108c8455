#include "elements/regions/selector.hpp"

#include "elements/caps_features.hpp"
#include "elements/framing_meta.hpp"
#include "memory/video_formats.hpp"
#include "plan/text.hpp"

namespace clvideo {

void Selector::on_event(GstEvent* event, const BlurProperties& settings) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) held_.clear();
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) frame_ = size_in(caps_in(event));
  warnings_.on_event(event, settings);
}

void Selector::on_arrival(GstBuffer* buffer, const BlurProperties& settings) {
  const FramingRecord framing = framing_of(buffer).value_or(FramingRecord::none(frame_));
  has_been_turned_ = Orientation::of(framing.to_source) != Orientation{};
  if (!Rect::of(framing.source).empty()) held_.reframe(framing.source_in_frame());

  Findings findings = findings_in(buffer);
  unknown_ = findings.unknown;
  has_bad_mask_ = false;
  const auto is_unsure = [&](const Detection& each) {
    return each.confidence < settings.min_confidence;
  };
  uint64_t seen = 0;
  uint64_t selected = 0;
  for (const Detection& each : findings.detections) {
    if (each.is_copy) continue;
    ++seen;
    if (is_unsure(each) || !is_wanted(settings.roi, each.type)) continue;
    ++selected;
    has_bad_mask_ = has_bad_mask_ || (each.has_bad_mask && settings.blur.takes_mask_of(each.shape));
  }
  counts_.boxes_seen += seen;
  counts_.boxes_covered += selected;
  if (!settings.roi.empty()) warnings_.on_detections(settings, findings.detections, selected > 0);
  // Held, the area of a bad mask would stay sharp under `invert`.
  std::erase_if(findings.detections, [&](const Detection& each) {
    return is_unsure(each) || (each.has_bad_mask && settings.blur.takes_mask_of(each.shape));
  });
  held_.advance(findings.detections, settings.roi_hold);
}

Selection Selector::select(const BlurProperties& settings, const Rect& visible, Position origin,
                           const Picture& picture) {
  warnings_.on_frame(settings, visible.size(), has_been_turned_);
  Selection selection = held_.select([&](GQuark type) { return is_wanted(settings.roi, type); },
                                     !settings.blur.invert);
  const bool must_cover =
      !settings.roi.empty() &&
      (is_in_doubt() || (selection.empty() && settings.on_empty == OnEmpty::cover));
  for (const Zone& zone : settings.zones) {
    const Shape shape = zone.in(visible.size());
    selection.add(visible.corner() == Position{}
                      ? shape
                      : shape.mapped(Affine::shift(visible.x.begin, visible.y.begin)));
  }
  if (origin != Position{}) {
    for (Shape& shape : selection.shapes) shape = shape.mapped(Affine::shift(-origin.x, -origin.y));
  }
  if (selection.whole) {
    warnings_.whole_frame_covered(
        text("A frame has more than ", kMaxRegions, " regions, so all of it is covered."));
  } else if (has_too_many_masks(selection.shapes, settings.blur, picture)) {
    warnings_.whole_frame_covered(
        text("A frame's masks and polygons are together over ", kMaxMaskLayers,
             " times its size, so all of it is covered. Use fewer, or less margin and feather."));
    selection.cover_whole(0);
  }
  if (must_cover) selection.cover_whole(Box::of(visible).shorter_side());
  if (selection.whole) ++counts_.frames_covered_whole;
  return selection;
}

bool Selector::is_in_doubt() {
  if (has_bad_mask_) {
    warnings_.whole_frame_covered(
        "A mask is shorter than it says, is not grey, or has no cells or more than 8192x8192, "
        "so all of its frame is covered. Check the element that makes it.");
  }
  if (unknown_ == Unknown::unread_analytics) {
    warnings_.whole_frame_covered(
        "A frame has GstAnalytics detections, which this build cannot read, so all of it is "
        "covered. Build clvideo with -Danalytics=enabled, or give it ROI metas.");
  }
  return has_bad_mask_ || unknown_;
}

bool Selector::is_wanted(const RoiTypes& roi, GQuark type) {
  if (verdicts_are_for_ != roi.typed()) verdicts_.clear();
  verdicts_are_for_ = roi.typed();
  const auto [verdict, is_new] = verdicts_.try_emplace(type);
  if (is_new) verdict->second = roi.selects(g_quark_to_string(type));
  return verdict->second;
}

}  // namespace clvideo
