#include "compute/planes.hpp"

#include <limits>

namespace clvideo {

Planes planes_in(const StorePtr& store, const FrameLayout& layout) {
  Planes frame;
  for (const PlaneLayout& plane : layout.planes) frame.push_back({plane, store});
  return frame;
}

std::vector<PlaneShape> shapes_of(const Planes& frame) {
  std::vector<PlaneShape> shapes;
  for (const Plane& plane : frame) shapes.push_back(plane.layout.shape);
  return shapes;
}

bool suits_kernels(const PlaneLayout& layout) {
  const size_t texel = layout.shape.texel_bytes();
  return layout.stride >= static_cast<ptrdiff_t>(layout.shape.row_bytes()) &&
         layout.stride % texel == 0 && layout.offset % texel == 0 &&
         layout.offset <= std::numeric_limits<unsigned>::max();
}

}  // namespace clvideo
