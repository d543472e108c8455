#pragma once

#include <gst/video/video.h>

#include <map>

#include "tracking/timeline.hpp"

namespace clvideo {

// For a stream that states no rate.
constexpr Time kUsualFrameDuration = Time(GST_SECOND / 30);

// Counts the times that streams from separate sources have been sent to another position. What one
// of them gave before a jump says nothing about another's frames after it.
struct Jumps {
  uint64_t latest = 0;
  std::map<guint32, uint64_t> by_seek;  // of seeks without a flush, by their sequence number
};

// What a pad's events and buffers have said of its stream.
class Branch {
 public:
  Branch() { gst_segment_init(&segment_, GST_FORMAT_TIME); }

  // Serialized ones.
  void on_event(GstEvent* event);
  const GstSegment& segment() const { return segment_; }
  bool is_raw_video() const { return is_raw_video_; }
  Size size() const { return size_; }
  Rect visible_area(GstBuffer* buffer) const;
  // Photos, and video of variable rate, have none.
  std::optional<Time> frame_duration() const { return frame_duration_; }

  struct Span {
    std::optional<Time> begin;
    std::optional<Time> end;
  };
  Span running_times(GstClockTime start, GstClockTime duration) const;
  Span running_times(GstBuffer* buffer) const {
    return running_times(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
  }

  // By the stream's own times, for comparing with another source's. Call it once for each buffer.
  // Those with no time, or the same again, pair up by count.
  Moment moment_of(GstBuffer* buffer, const Jumps& jumps);
  // Whether that buffer's time lay before the one before.
  bool went_back() const { return went_back_; }
  // In the run of the last buffer.
  Moment moment_at(Time running_time) const;

 private:
  GstSegment segment_{};
  guint32 segment_seqnum_ = GST_SEQNUM_INVALID;
  bool is_in_new_segment_ = true;
  bool is_raw_video_ = false;
  Size size_;
  std::optional<Time> frame_duration_;

  uint64_t jump_ = 0;
  Time jumped_at_{};
  uint64_t restarts_ = 0;
  std::optional<Time> last_stated_;
  Time last_time_{};
  bool went_back_ = false;
};

}  // namespace clvideo
