// The streams that meet in clregions. Neither class is thread-safe.
#pragma once

#include <gst/video/video.h>

#include "elements/framing_meta.hpp"
#include "memory/holders.hpp"
#include "plan/regions/timeline.hpp"

namespace clvideo {

// What a pad's events have said of its buffers.
class Branch {
 public:
  Branch() { gst_segment_init(&segment_, GST_FORMAT_TIME); }

  void on_event(GstEvent* event);
  // Of its start and end, as far as those are known.
  std::pair<std::optional<Time>, std::optional<Time>> running_times(GstClockTime start,
                                                                    GstClockTime duration) const;
  // A still picture has it, and so has video of variable rate.
  bool has_rate_zero() const { return has_rate_zero_; }
  Rect visible_area(GstBuffer* buffer) const;
  // A buffer of a boxes pad, or with a `mask_type` of a mask pad. It gets no time.
  Sighting sighting_in(GstBuffer* buffer, std::optional<GQuark> mask_type) const;

 private:
  std::optional<Detection> mask_in(GstBuffer* buffer, GQuark type) const;

  GstSegment segment_{};
  Size size_;
  bool has_rate_zero_ = false;
};

// From a sighting's source, as a unit square, to a frame.
Affine placement_of(const Sighting& sighting, const std::optional<FramingRecord>& framing,
                    const Rect& visible);

}  // namespace clvideo
