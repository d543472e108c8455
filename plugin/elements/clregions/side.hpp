#pragma once

#include "elements/clregions/branch.hpp"

namespace clvideo {

// One side pad of clregions. Only its pad's thread uses `branch`; the rest needs the room's lock.
struct Side {
  void add(Sighting sighting, GstBuffer* buffer);
  void on_event(GstEvent* event);
  // Masks are neither bridged nor led.
  Timing timing(const Timing& of_element) const {
    return takes_masks ? Timing{of_element.max_age, false} : of_element;
  }
  bool is_awaited_for(Time frame, const Timing& of_element, bool frames_have_rate_zero) const;
  // It stands through seeks.
  bool is_one_picture() const { return has_rate_zero && buffers == 1; }

  bool takes_masks = false;
  Branch branch;
  Timeline timeline;
  Time last_time{};
  uint64_t buffers = 0;
  uint64_t flushes = 0;
  bool has_rate_zero = false;
  bool has_durations = false;
  bool is_flushing = false;
  bool has_ended = false;
  bool has_stalled = false;
  std::chrono::steady_clock::time_point last_heard;
};

}  // namespace clvideo
