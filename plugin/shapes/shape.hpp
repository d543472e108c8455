// What somebody asks to have covered.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shapes/mask.hpp"

namespace clvideo {

struct Shape {
  Box box;  // all of it, also where a crop has cut it
  PlacedMask mask;
  bool is_only_mask = false;   // the box is no object's, so the mask holds whatever `shape` says
  bool needs_corners = false;  // an ellipse in the box could miss part of the object
  std::vector<Point> polygon;
  Point sweep;               // it covers all the way from where it is to so far on
  std::optional<Box> limit;  // nothing outside this is covered

  static Shape of(PlacedMask mask);
  static Shape of(std::vector<Point> polygon);
  // `map` may scale, flip and turn by quarters.
  Shape mapped(const Affine& map) const;
  void limit_to(const Box& area) { limit = limit ? limit->within(area) : area; }
  // Sweeps on, so that `part` of it gets to each edge of `reach` that lies outside it.
  void sweep_by(const Box& part, const Box& reach);
  // With its sweep, and before any margin.
  Box showing() const;
  // What tells where the object is. A mask with no box may have it anywhere in its area.
  Box occupied() const;
  bool operator==(const Shape&) const = default;
};

struct Detection {
  Shape shape;
  uint32_t type = 0;
  float confidence = 1;  // also where none is stated
  bool has_bad_mask = false;
  bool is_copy = false;  // of one that is in the picture, in a border made of it
  int id = -1;           // of the meta that it was read from

  // Detectors that have none give a negative number.
  static float stated_confidence(double value) {
    return value >= 0 ? static_cast<float>(std::min(value, 1.0)) : 1;
  }
  bool operator==(const Detection&) const = default;
};
using Detections = std::vector<Detection>;

// Why nobody knows where a frame's regions are, and what to do about it, in whole sentences.
using Doubt = std::string;

}  // namespace clvideo
