// Small plans that between them take every way that a stream's can, whatever its controllable
// numbers and its boxes become. Their programs are built before the first frame.
#pragma once

#include <vector>

#include "plan/blur/blur_plan.hpp"
#include "plan/scale/scale_plan.hpp"

namespace clvideo {

// Sizes, boxes and numbers in the requests are ignored.
std::vector<Plan> possible_plans(BlurRequest request);
std::vector<Plan> possible_plans(ScaleRequest request, bool may_have_borders);

}  // namespace clvideo
