// An operand is a picture that a planner reads or writes, and the place where it lies.
#pragma once

#include <array>

#include "picture/picture.hpp"
#include "plan/plan.hpp"

namespace clvideo {

struct Operand {
  Picture picture;
  FrameId frame;
  bool is_written = false;
  bool is_window = false;
  // The picture's corner in the frame. It lies on whole samples of every component.
  Position origin;
  // Where each plane begins, if the frame is scratch.
  std::array<Window, 4> scratch_planes{};

  // A smaller picture inside this one, such as a tile or a slot of a batch. Its edges lie between
  // chroma samples.
  Operand window(const Rect& area) const;
  // Where the picture begins in a component's plane, counted in that component's pixels.
  Window corner_of(const Component& component) const;
};

// The plan's input with this index. A packed frame is first unpacked into scratch.
Operand add_input(PlanBuilder& builder, const Picture& picture, int index = 0);

// What to write the output through. For a packed frame that is scratch, which end_output() packs.
Operand begin_output(PlanBuilder& builder, const Picture& picture);
void end_output(PlanBuilder& builder, const Operand& output);

// The planes of the frame that holds a picture: its own, or one of words if it is packed.
std::vector<PlaneShape> stored_shapes(const Picture& picture);

}  // namespace clvideo
