#pragma once

#include <span>

#include "shapes/mask.hpp"

namespace clvideo {

// A cell for each pixel of `area`, covered if the polygon touches it, by the non-zero rule, once
// grown by `margin` to each side.
MaskPtr draw_polygon(std::span<const Point> corners, Point margin, const Rect& area);

}  // namespace clvideo
