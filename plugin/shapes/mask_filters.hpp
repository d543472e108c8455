// Masks made from masks. Each takes time in proportion to its cells, whatever the reach.
#pragma once

#include <span>

#include "shapes/mask.hpp"

namespace clvideo {

// What was meant to be covered becomes 255: white in video's range, and all of a faint mask.
MaskPtr hardened(const MaskPtr& mask);

MaskPtr turned(const Mask& mask, Orientation orientation);

// Cell (x, y) is the largest of the mask's in columns[x] and rows[y]. Neither end of the ranges
// ever falls, and they may reach outside the mask.
MaskPtr maxima(const Mask& mask, std::span<const Range> columns, std::span<const Range> rows);

// Coverage falls to 0 over `reach` cells, across and down, from those that are half covered or
// more.
MaskPtr feathered(const Mask& mask, Point reach);

}  // namespace clvideo
