// Resampling filters its columns first, and then the rows of a tile that local memory holds. Where
// that cannot work, or would waste work, the picture is transposed so that its rows become columns.
#pragma once

#include <optional>

#include "plan/plan.hpp"

namespace clvideo {

// The same result with no horizontal span over `widest`, and no intermediate far larger than both
// the source and the target. Empty if the plan is so already.
std::optional<Plan> with_axes_apart(const Plan& plan, int widest);

}  // namespace clvideo
