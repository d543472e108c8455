#include "elements/clregions/branch.hpp"

#include "elements/caps_features.hpp"
#include "elements/regions/detections.hpp"
#include "elements/regions/mask_frames.hpp"
#include "memory/video_formats.hpp"

namespace clvideo {
namespace {

bool shows_all_upright(const FramingRecord& framing) {
  return Orientation::of(framing.to_source) == Orientation{} &&
         framing.picture.grown(1).contains(framing.source_in_frame()(Box{0, 0, 1, 1}).pixels());
}

}  // namespace

void Branch::on_event(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) last_stated_.reset();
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

Time Branch::time_of(GstBuffer* buffer) {
  const Time stated = running_times(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer))
                          .first.value_or(last_stated_.value_or(Time{}));
  const bool repeats = last_stated_ && std::chrono::abs(stated - *last_stated_) < kSameMoment / 2;
  last_stated_ = stated;
  return last_time_ = repeats ? last_time_ + 3 * kSameMoment : stated;
}

Rect Branch::visible_area(GstBuffer* buffer) const {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const Rect area =
      crop != nullptr
          ? Box{1.0 * crop->x, 1.0 * crop->y, 1.0 * crop->width, 1.0 * crop->height}.pixels()
          : Rect{};
  return area.empty() ? Rect::of(size_) : area;
}

std::optional<Detection> Branch::mask_in(GstBuffer* buffer, GQuark type) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const MaskLayout layout =
      meta != nullptr ? MaskLayout::of(*meta)
                      : MaskLayout{GST_VIDEO_FORMAT_GRAY8, size_, 0,
                                   static_cast<int>(GST_ROUND_UP_4(int64_t{size_.width}))};
  auto cells = layout.format == GST_VIDEO_FORMAT_GRAY8 ? mask_bytes(buffer, layout) : std::nullopt;
  if (!cells) return Detection{.shape = {.is_only_mask = true}, .type = type, .has_bad_mask = true};
  // The same mask again keeps its plan, and is not sent to the device again.
  if (!last_mask_ || last_mask_->size() != layout.size ||
      !std::ranges::equal(last_mask_->cells(), *cells))
    last_mask_ = std::make_shared<Mask>(layout.size, std::move(*cells));
  if (last_mask_->used().empty()) return std::nullopt;
  return Detection{Shape::of(PlacedMask{last_mask_, Box::of(Rect::of(layout.size))}), type};
}

Sighting Branch::sighting_in(GstBuffer* buffer, std::optional<GQuark> mask_type) {
  const Rect visible = visible_area(buffer);
  if (visible.empty()) return {.unknown = Unknown::side_branch};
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
          .is_all_of_source = !framing || shows_all_upright(*framing),
          .unknown = findings.unknown};
}

// A framing may date from before the branches parted, and stock scalers drop it.
std::optional<Affine> placement_of(const Sighting& sighting,
                                   const std::optional<FramingRecord>& framing,
                                   const Rect& visible) {
  const bool frame_is_source = sighting.source == visible.size();
  // With no framing, only the source's size and a shape unlike the frame's show it to be the
  // source.
  const double stretch =
      1.0 * sighting.source.width * visible.y.size() / sighting.source.height / visible.x.size();
  if (framing && framing->source == sighting.source &&
      (sighting.has_framing || std::abs(stretch - 1) > 0.02))
    return framing->source_in_frame();
  // The frames may have been turned or cropped as the side buffers were, or not.
  if (!frame_is_source && !sighting.is_all_of_source) return std::nullopt;
  return Affine::from_unit_to(Box::of(visible));
}

}  // namespace clvideo
