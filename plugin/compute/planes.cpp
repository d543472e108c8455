#include "compute/planes.hpp"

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

}  // namespace clvideo
