#pragma once

#include <cstdint>
#include <vector>

#include "plan/geometry.hpp"

namespace clvideo {

struct Detection {
  Box box;
  uint32_t type = 0;
};

// Keeps covering what a detector has lost. A box that has merely moved leaves no trail.
class BoxMemory {
 public:
  // The frame's own boxes, and those lost no more than `hold` frames ago.
  std::vector<Box> advance(const std::vector<Detection>& detections, unsigned hold);
  // Held boxes keep their place in the picture.
  void resize_frame(Size frame);
  void clear() { remembered_.clear(); }

 private:
  struct Remembered {
    Detection detection;
    unsigned frames_lost = 0;
  };

  void forget_best_match(const Detection& detection);

  Size frame_;
  std::vector<Remembered> remembered_;
};

}  // namespace clvideo
