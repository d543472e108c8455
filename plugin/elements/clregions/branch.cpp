#include "elements/clregions/branch.hpp"

#include "elements/caps_features.hpp"
#include "elements/regions/detections.hpp"
#include "elements/regions/mask_frames.hpp"
#include "memory/video_formats.hpp"

namespace clvideo {

void Branch::on_event(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) gst_event_copy_segment(event, &segment_);
  if (GST_EVENT_TYPE(event) != GST_EVENT_CAPS) return;
  size_ = size_in(caps_in(event));
  int frames = 1;
  int seconds = 1;
  gst_structure_get_fraction(gst_caps_get_structure(caps_in(event), 0), "framerate", &frames,
                             &seconds);
  has_rate_zero_ = frames == 0;
}

std::pair<std::optional<Time>, std::optional<Time>> Branch::running_times(
    GstClockTime start, GstClockTime duration) const {
  const auto running = [&](GstClockTime position) -> std::optional<Time> {
    guint64 time = 0;
    if (segment_.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(position))
      return std::nullopt;
    const int sign = gst_segment_to_running_time_full(&segment_, GST_FORMAT_TIME, position, &time);
    // Room is left to add to it.
    return Time(sign * static_cast<int64_t>(std::min<guint64>(time, G_MAXINT64 / 4)));
  };
  const std::optional<Time> begin = running(start);
  if (!begin || !GST_CLOCK_TIME_IS_VALID(duration)) return {begin, std::nullopt};
  const std::optional<Time> end = running(start + duration);
  return segment_.rate < 0 ? std::pair(end, begin) : std::pair(begin, end);
}

Rect Branch::visible_area(GstBuffer* buffer) const {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const Rect area =
      crop != nullptr
          ? Box{1.0 * crop->x, 1.0 * crop->y, 1.0 * crop->width, 1.0 * crop->height}.pixels()
          : Rect{};
  return area.empty() ? Rect::of(size_) : area;
}

std::optional<Detection> Branch::mask_in(GstBuffer* buffer, GQuark type) const {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const MaskLayout layout =
      meta != nullptr ? MaskLayout::of(*meta)
                      : MaskLayout{GST_VIDEO_FORMAT_GRAY8, size_, 0,
                                   static_cast<int>(GST_ROUND_UP_4(int64_t{size_.width}))};
  auto cells = layout.format == GST_VIDEO_FORMAT_GRAY8 ? mask_bytes(buffer, layout) : std::nullopt;
  if (!cells) return Detection{.shape = {.is_only_mask = true}, .type = type, .has_bad_mask = true};
  const auto mask = std::make_shared<Mask>(layout.size, std::move(*cells));
  if (mask->used().empty()) return std::nullopt;
  return Detection{Shape::of(PlacedMask{mask, Box::of(Rect::of(layout.size))}), type};
}

Sighting Branch::sighting_in(GstBuffer* buffer, std::optional<GQuark> mask_type) const {
  const Rect visible = visible_area(buffer);
  if (visible.empty()) return {.is_unknown = true};
  Findings findings;
  if (!mask_type) {
    findings = findings_in(buffer);
  } else if (std::optional<Detection> mask = mask_in(buffer, *mask_type)) {
    findings.detections.push_back(std::move(*mask));
  }
  // The side buffer's borders and edges are not the frame's.
  std::erase_if(findings.detections, [](const Detection& each) { return each.is_copy; });
  const std::optional<FramingRecord> framing = framing_of(buffer);
  const Affine to_unit =
      (framing ? framing->source_in_frame() : Affine::from_unit_to(Box::of(visible))).inverse();
  for (Detection& each : findings.detections) {
    each.shape.limit.reset();
    each.shape = each.shape.mapped(to_unit);
  }
  return {.detections = std::move(findings.detections),
          .source = framing ? framing->source : visible.size(),
          .has_framing = framing.has_value(),
          .is_unknown = findings.unknown.has_value(),
          .never_ages = has_rate_zero_};
}

// A framing may date from before the branches parted, and stock scalers drop it.
Affine placement_of(const Sighting& sighting, const std::optional<FramingRecord>& framing,
                    const Rect& visible) {
  const bool shares_source = framing && framing->source == sighting.source &&
                             (sighting.has_framing || sighting.source != visible.size());
  return shares_source ? framing->source_in_frame() : Affine::from_unit_to(Box::of(visible));
}

}  // namespace clvideo
