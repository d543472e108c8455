// Passes that move samples as they are.
#pragma once

#include "plan/operand.hpp"

namespace clvideo {

// One plane of an operand, with its padding channel and its unused bits.
struct WholePlane {
  View view;
  Window window;
  Size size;
};
std::vector<WholePlane> whole_planes(const Operand& operand);

// The pictures are alike. A spare chroma row is copied if both have one.
void add_copy(PlanBuilder& builder, const Operand& from, const Operand& to);
// Call it after the rest of the output is written. A spare row repeats the last row of its field.
void add_spare_rows(PlanBuilder& builder, const Operand& output);

// The pictures may differ in whether they have a spare chroma row. A smaller input goes in the
// output's corner.
Plan plan_copy(const Picture& input, const Picture& output);

}  // namespace clvideo
