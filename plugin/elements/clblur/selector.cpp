#include "elements/clblur/selector.hpp"

#include "base/text.hpp"
#include "elements/caps/caps_features.hpp"
#include "elements/clscale/scale_properties.hpp"
#include "elements/metas/framing_meta.hpp"
#include "memory/formats/video_formats.hpp"

namespace clvideo {

void Selector::on_event(GstEvent* event, const BlurProperties& settings) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) held_.clear();
  if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) frame_ = size_in(caps_in(event));
  mark_check_.on_event(event);
  tag_.on_event(event);
  warnings_.on_event(event, settings);
}

void Selector::on_arrival(GstBuffer* buffer, const BlurProperties& settings) {
  const FramingRecord framing = framing_of(buffer).value_or(FramingRecord::none(frame_));
  const bool has_been_turned = Orientation::of(framing.to_source) != Orientation{};
  turn_ = has_been_turned ? Orientation{} : orientation_of(tag_.method());
  const ExtraRegions* extra = extra_regions_of(buffer);
  is_seen_turned_ = extra != nullptr && extra->mark && extra->mark->is_seen_turned;
  if (!Rect::of(framing.source).empty()) held_.reframe(framing.source_in_frame());

  Findings findings =
      findings_in(buffer, [&](GQuark type) { return is_wanted(settings.roi, type); });
  doubt_ = std::move(findings.doubt);
  if (!doubt_ && !settings.roi.empty()) doubt_ = mark_check_.doubt_about(buffer, frame_, sink_);
  const auto is_unsure = [&](const Detection& each) {
    return each.confidence < settings.min_confidence;
  };
  uint64_t seen = 0;
  uint64_t selected = 0;
  for (const Detection& each : findings.detections) {
    if (each.is_copy) continue;
    ++seen;
    if (!is_wanted(settings.roi, each.type) || is_unsure(each)) continue;
    ++selected;
    if (each.has_bad_mask && settings.blur.takes_mask_of(each.shape)) {
      doubt_ =
          "A mask is shorter than it says, is not grey, or has no cells or more than 8192x8192. "
          "Check the element that makes it.";
    }
  }
  counts_.boxes_seen += seen;
  counts_.boxes_covered += selected;
  if (!settings.roi.empty() && !doubt_)
    warnings_.on_detections(settings, findings.detections, selected > 0);
  // Held, the area of a bad mask would stay sharp under `invert`.
  std::erase_if(findings.detections, [&](const Detection& each) {
    return is_unsure(each) || (each.has_bad_mask && settings.blur.takes_mask_of(each.shape));
  });
  held_.advance(std::move(findings.detections), settings.roi_hold);
}

Selection Selector::select(const BlurProperties& settings, const Rect& visible, Position origin,
                           const Picture& picture) {
  // A detector that sees the picture as viewers will has no need of advice.
  const bool is_turn_missed =
      turn_ != Orientation{} &&
      (!settings.zones.empty() || (!settings.roi.empty() && !is_seen_turned_ && !doubt_));
  warnings_.on_frame(settings, visible.size(), is_turn_missed);
  Selection selection = held_.select([&](GQuark type) { return is_wanted(settings.roi, type); },
                                     !settings.blur.invert);
  const bool is_empty = selection.empty();
  // With `invert`, a second place for a zone would uncover more.
  for (const Shape& shape :
       zones_.shapes(settings.zones, visible.size(), turn_, !settings.blur.invert)) {
    selection.add(visible.corner() == Position{}
                      ? shape
                      : shape.mapped(Affine::shift(visible.x.begin, visible.y.begin)));
  }
  if (origin != Position{}) {
    for (Shape& shape : selection.shapes) shape = shape.mapped(Affine::shift(-origin.x, -origin.y));
  }
  std::optional<Doubt> doubt = settings.roi.empty() ? std::nullopt : doubt_;
  if (selection.whole) {
    doubt =
        text("It has more than ", kMaxRegions, " regions. Select fewer, or hold them for less.");
  } else if (has_too_many_masks(selection.shapes, settings.blur, picture)) {
    doubt = text("Its masks and polygons are together over ", kMaxMaskLayers,
                 " times its size. Use fewer, or less margin and feather.");
  }
  warnings_.on_doubt(doubt);
  if (doubt || (is_empty && !settings.roi.empty() && settings.on_empty == OnEmpty::cover)) {
    selection.cover_whole();
    ++counts_.frames_covered_whole;
  }
  return selection;
}

bool Selector::is_wanted(const RoiTypes& roi, GQuark type) {
  if (verdicts_are_for_ != roi.typed()) verdicts_.clear();
  verdicts_are_for_ = roi.typed();
  const auto [verdict, is_new] = verdicts_.try_emplace(type);
  if (is_new) {
    verdict->second = roi.selects(g_quark_to_string(type));
    if (!verdict->second) warnings_.on_unselected_type(roi, type);
  }
  return verdict->second;
}

}  // namespace clvideo
