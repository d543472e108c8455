// The streams that meet in clregions. A Branch belongs to its pad's thread.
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
  // Call it once for each buffer. Those with no time of their own, such as a folder of photos, are
  // spaced alike on every branch, and so pair up by count.
  Time time_of(GstBuffer* buffer);
  // A still picture has it, and so has video of variable rate.
  bool has_rate_zero() const { return has_rate_zero_; }
  Rect visible_area(GstBuffer* buffer) const;
  // A buffer of a boxes pad, or with a `mask_type` of a mask pad. It gets no time.
  Sighting sighting_in(GstBuffer* buffer, std::optional<GQuark> mask_type);

 private:
  std::optional<Detection> mask_in(GstBuffer* buffer, GQuark type);

  GstSegment segment_{};
  Size size_;
  bool has_rate_zero_ = false;
  std::optional<Time> last_stated_;
  Time last_time_{};
  MaskPtr last_mask_;
};

// From a sighting's source, as a unit square, to a frame, unless that is in doubt.
std::optional<Affine> placement_of(const Sighting& sighting,
                                   const std::optional<FramingRecord>& framing,
                                   const Rect& visible);

}  // namespace clvideo
