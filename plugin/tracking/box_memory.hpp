#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "plan/blur/regions.hpp"
#include "tracking/tracker.hpp"

namespace clvideo {

// Keeps covering what a detector has lost. A box that has merely moved leaves no trail.
//
// It remembers every type, selected or not, so that a new selection acts at once and as if it had
// always held.
class BoxMemory {
 public:
  // Comes before each advance(). `placement` takes the source, as a unit square, to where it lies
  // in the frame. When that changes, held boxes keep their place in the picture.
  void reframe(const Affine& placement);
  // Takes a frame's own boxes, and forgets those lost more than `hold` frames ago.
  void advance(Detections detections, unsigned hold);
  // With `sweeps`, a lost box reaches to where its last motion carries it.
  Selection select(const std::function<bool(uint32_t type)>& is_wanted, bool sweeps) const;
  void clear();

 private:
  struct OfOneType {
    Tracker tracker;
    std::optional<Time> overflowed;  // the last frame of a box that was dropped at the limit
  };

  void track(Detections detections, unsigned hold);

  std::optional<Affine> placement_;
  Time now_{};  // a tick for each frame
  std::map<uint32_t, OfOneType> types_;
  Detections untracked_;  // the last frame's, while nothing is to be held
};

}  // namespace clvideo
