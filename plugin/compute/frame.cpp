#include "compute/frame.hpp"

namespace clvideo {

Frame frame_in(const StorePtr& store, const FrameLayout& layout) {
  Frame frame;
  for (const PlaneLayout& plane : layout.planes) frame.push_back({plane, store});
  return frame;
}

std::vector<PlaneShape> shapes_of(const Frame& frame) {
  std::vector<PlaneShape> shapes;
  for (const Plane& plane : frame) shapes.push_back(plane.layout.shape);
  return shapes;
}

}  // namespace clvideo
