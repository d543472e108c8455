// Where planes lie in a block of memory.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "picture/picture.hpp"

namespace clvideo {

struct PlaneLayout {
  PlaneShape shape;
  size_t offset = 0;
  ptrdiff_t stride = 0;

  // From the first row's start to the last row's end, for a stride that is not negative.
  size_t extent() const { return stride * (shape.rows - 1) + shape.row_bytes(); }
  bool operator==(const PlaneLayout&) const = default;
};

std::vector<PlaneShape> shapes_of(std::span<const PlaneLayout> planes);

struct FrameLayout {
  std::vector<PlaneLayout> planes;
  size_t size = 0;

  // One after another, with rows aligned for vector loads.
  static FrameLayout compact(std::span<const PlaneShape> shapes);
};

}  // namespace clvideo
