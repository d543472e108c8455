#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "plan/regions/regions.hpp"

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
  void advance(std::span<const Detection> detections, unsigned hold);
  // With `sweeps`, a lost box reaches to where its last motion carries it.
  Selection select(const std::function<bool(uint32_t type)>& is_wanted, bool sweeps) const;
  void clear() { types_.clear(); }

 private:
  struct Remembered {
    Shape shape;
    Point motion;  // in a frame
    unsigned frames_lost = 0;

    Point drift() const { return {motion.x * frames_lost, motion.y * frames_lost}; }
  };
  struct OfOneType {
    std::vector<Remembered> boxes;  // oldest first
    // Stands for those past the limit: as large as their largest, and as young as their youngest.
    std::optional<Remembered> overflow;
    std::vector<Remembered> found;  // during advance()

    void age(unsigned hold);
    void take_found();
    void succeed_best_match(Remembered& fresh);
  };

  std::optional<Affine> placement_;
  std::map<uint32_t, OfOneType> types_;
};

}  // namespace clvideo
