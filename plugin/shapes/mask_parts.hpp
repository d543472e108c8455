// A mask of a whole picture may show several objects, each with its own motion.
#pragma once

#include <vector>

#include "shapes/shape.hpp"

namespace clvideo {

// A box round each separate part, in the coordinates of the mask's area.
std::vector<Box> parts_of(const PlacedMask& placed);

// Joins masks into one, which keeps their area, and so their margin and strength.
class MaskCanvas {
 public:
  // It starts empty.
  explicit MaskCanvas(const Detection& like);

  // Whether the detection's mask lies on the same cells, and means the same by them.
  bool suits(const Detection& detection) const;
  // Adds all that lies in `part`, at every place from there to the edges of `reach`.
  void draw(const Detection& detection, const Box& part, const Box& reach);
  Detection finish() &&;

 private:
  Detection detection_;
  std::vector<uint8_t> cells_;
};

}  // namespace clvideo
