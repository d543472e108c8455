// Plans for 10-bit 4:2:2 whose samples lie three to a word, as in v210. Filters work on a copy in
// scratch, which has luma in plane 0 and pairs of chroma in plane 1.
#pragma once

#include "plan/plan.hpp"

namespace clvideo {

// The one plane of words that holds a picture.
PlaneShape packed_shape(const Picture& picture);

// `plan` reads the part of `stored` that begins at `origin`.
Plan with_packed_input(Plan plan, const Picture& stored, Position origin);
Plan with_packed_output(Plan plan, const Picture& output);

}  // namespace clvideo
