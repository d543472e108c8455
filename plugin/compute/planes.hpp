// A frame as the executor sees it: planes in stores or in plain memory.
#pragma once

#include <span>
#include <vector>

#include "compute/stores/store.hpp"
#include "picture/plane_layout.hpp"

namespace clvideo {

struct Plane {
  PlaneLayout layout;
  StorePtr store;
  const std::byte* host = nullptr;  // in place of a store
};
using Planes = std::vector<Plane>;

Planes planes_in(const StorePtr& store, const FrameLayout& layout);
std::vector<PlaneShape> shapes_of(const Planes& frame);
// Kernels load whole texels, and count offsets in 32 bits.
bool suits_kernels(const PlaneLayout& layout);

}  // namespace clvideo
