#pragma once

#include <span>

#include "picture/plane_layout.hpp"

namespace clvideo {

struct PlaneCopy {
  const std::byte* from;
  PlaneLayout from_layout;
  std::byte* to;
  PlaneLayout to_layout;
};

// On several cores if they are large. Row padding is left alone.
void copy_planes(std::span<const PlaneCopy> planes);

}  // namespace clvideo
