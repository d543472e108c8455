#include "picture/plane_layout.hpp"

#include <algorithm>

namespace clvideo {

std::vector<PlaneShape> shapes_of(std::span<const PlaneLayout> planes) {
  std::vector<PlaneShape> shapes(planes.size());
  std::ranges::transform(planes, shapes.begin(), &PlaneLayout::shape);
  return shapes;
}

FrameLayout FrameLayout::compact(std::span<const PlaneShape> shapes) {
  FrameLayout layout;
  for (const PlaneShape& shape : shapes) {
    const size_t stride = round_up<size_t>(shape.row_bytes(), 16);
    layout.planes.push_back({shape, layout.size, static_cast<ptrdiff_t>(stride)});
    layout.size += stride * shape.rows;
  }
  return layout;
}

}  // namespace clvideo
