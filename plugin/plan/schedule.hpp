// Which passes can run side by side. A launch costs more than most kernels, so they share one.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "plan/plan.hpp"

namespace clvideo {

// Indices into the plan's passes.
using PassGroup = std::vector<size_t>;

// Numbers the memories that hold the inputs' planes. Planes in one memory get one number.
using MemoryOfPlane = std::function<int(const View& input)>;

// Groups that give the plan's result when run in order. The passes of a group have the same entry
// in `kernels`, read at most kInputMemories memories of the inputs between them, and touch nothing
// that another of them writes.
std::vector<PassGroup> schedule(const Plan& plan, std::span<const size_t> kernels,
                                const MemoryOfPlane& memory_of);

}  // namespace clvideo
