// Passes that move samples as they are.
#pragma once

#include "plan/plan.hpp"

namespace clvideo {

// Padding and spare bits included.
View every_bit_of(Surface surface, size_t plane, const PlaneShape& shape);

void add_copy(PlanBuilder& builder, const Picture& picture);
// The pictures differ at most in whether they have a spare chroma row.
Plan plan_copy(const Picture& input, const Picture& output);

// After the rest of the output is written: a spare row repeats the last of its field.
void add_spare_rows(PlanBuilder& builder, const Picture& output);

}  // namespace clvideo
