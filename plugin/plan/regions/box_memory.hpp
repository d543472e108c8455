#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "plan/regions/regions.hpp"

namespace clvideo {

struct Detection {
  Box box;
  uint32_t type = 0;
};

// Keeps covering what a detector has lost. A box that has merely moved leaves no trail.
//
// It remembers every type, selected or not, so that a new selection acts at once and as if it had
// always held.
class BoxMemory {
 public:
  // Takes a frame's own boxes, and forgets those lost more than `hold` frames ago.
  void advance(std::span<const Detection> detections, unsigned hold);
  Selection select(const std::function<bool(uint32_t type)>& is_wanted) const;
  // Held boxes keep their place in the picture.
  void resize_frame(Size frame);
  void clear() { types_.clear(); }

 private:
  struct Remembered {
    Box box;
    unsigned frames_lost = 0;
  };
  struct OfOneType {
    std::vector<Remembered> boxes;  // oldest first
    // Stands for those past the limit: as large as their largest, and as young as their youngest.
    std::optional<Remembered> overflow;

    void age(unsigned hold);
    void add(std::span<const Box> found);
    void forget_best_match(const Box& found);
  };

  Size frame_;
  std::map<uint32_t, OfOneType> types_;
};

}  // namespace clvideo
