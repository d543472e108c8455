#pragma once

#include "boxes/boxes.hpp"

namespace clvideo::command {

// Draws a rectangle and its id in the id's colour, on a frame of one of the encoders' formats.
void draw_outline(AVFrame& frame, const Rect& area, int64_t id);

}  // namespace clvideo::command
