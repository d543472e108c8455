#include "elements/clregions/branch.hpp"

#include "elements/caps/caps_features.hpp"
#include "memory/formats/video_formats.hpp"

namespace clvideo {
namespace {

// Some containers keep times no more exactly than this.
constexpr Time kRoundedTo = std::chrono::milliseconds(1);

}  // namespace

void Branch::on_event(GstEvent* event) {
  if (GST_EVENT_TYPE(event) == GST_EVENT_FLUSH_STOP) {
    last_stated_.reset();
    restarts_ = 0;
    is_in_new_segment_ = true;
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_SEGMENT) {
    gst_event_copy_segment(event, &segment_);
    segment_seqnum_ = gst_event_get_seqnum(event);
    is_in_new_segment_ = true;
  } else if (GST_EVENT_TYPE(event) == GST_EVENT_CAPS) {
    const GstStructure* fields = gst_caps_get_structure(caps_in(event), 0);
    size_ = size_in(caps_in(event));
    is_raw_video_ = gst_structure_has_name(fields, "video/x-raw") != FALSE;
    int frames = 0;
    int seconds = 1;
    gst_structure_get_fraction(fields, "framerate", &frames, &seconds);
    frame_duration_.reset();
    if (frames > 0) frame_duration_ = Time(std::max<int64_t>(GST_SECOND * seconds / frames, 1));
  }
}

Rect Branch::visible_area(GstBuffer* buffer) const {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const Rect area =
      crop != nullptr
          ? Box{1.0 * crop->x, 1.0 * crop->y, 1.0 * crop->width, 1.0 * crop->height}.pixels()
          : Rect{};
  return area.empty() ? Rect::of(size_) : area;
}

Branch::Span Branch::running_times(GstClockTime start, GstClockTime duration) const {
  const auto running = [&](GstClockTime position) -> std::optional<Time> {
    guint64 time = 0;
    if (segment_.format != GST_FORMAT_TIME || !GST_CLOCK_TIME_IS_VALID(position))
      return std::nullopt;
    const int sign = gst_segment_to_running_time_full(&segment_, GST_FORMAT_TIME, position, &time);
    // Room is left to add to it.
    return Time(sign * static_cast<int64_t>(std::min<guint64>(time, G_MAXINT64 / 8)));
  };
  const std::optional<Time> begin = running(start);
  if (!begin || !GST_CLOCK_TIME_IS_VALID(duration)) return {begin, std::nullopt};
  const std::optional<Time> end = running(start + duration);
  return segment_.rate < 0 ? Span{end, begin} : Span{begin, end};
}

Moment Branch::moment_of(GstBuffer* buffer, const Jumps& jumps) {
  const auto [begin, end] = running_times(buffer);
  const Time stated = begin.value_or(last_stated_.value_or(Time{}));
  const bool goes_back = went_back_ = last_stated_ && stated < *last_stated_;
  const bool is_new_segment = std::exchange(is_in_new_segment_, false);
  const auto seek = jumps.by_seek.find(segment_seqnum_);
  const uint64_t jump = is_new_segment && seek != jumps.by_seek.end() ? seek->second : jumps.latest;
  if ((is_new_segment || goes_back) && jump > jump_) {
    jump_ = jump;
    // Without a flush, each source counts on from wherever it had got to.
    jumped_at_ = Time(jumps.by_seek.empty() ? 0 : segment_.base);
    restarts_ = 0;
    last_stated_.reset();
  } else if (goes_back) {
    ++restarts_;
    last_stated_.reset();
  }

  Moment moment = moment_at(stated);
  // Frames that come closer together than that must still be told apart.
  if (begin && end) moment.tolerance = std::min(*moment.tolerance, (*end - *begin) / 4);
  if (last_stated_) moment.tolerance = std::min(*moment.tolerance, (stated - *last_stated_) / 4);
  moment.is_counted = last_stated_ == stated;
  if (moment.is_counted) moment.time = last_time_ + Time(1);
  last_stated_ = stated;
  last_time_ = moment.time;
  return moment;
}

Moment Branch::moment_at(Time running_time) const {
  return {
      .run = (jump_ << 32) + restarts_, .time = running_time - jumped_at_, .tolerance = kRoundedTo};
}

}  // namespace clvideo
