// Which passes can run side by side. A launch costs more than most kernels, so they share one.
#pragma once

#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace clvideo {

// Indices into the plan's passes.
using PassGroup = std::vector<size_t>;

// Groups that give the plan's result when run in order. The passes of a group have the same entry
// in `kernels`, and none touches what another writes.
std::vector<PassGroup> schedule(const Plan& plan, std::span<const size_t> kernels);

}  // namespace clvideo
