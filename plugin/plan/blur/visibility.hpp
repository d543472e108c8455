// Leaves out the parts of regions that others hide, so that work follows the frame's size and not
// the number of boxes.
#pragma once

#include <optional>
#include <vector>

#include "plan/blur/regions.hpp"

namespace clvideo {

// `regions` are in the order that they are laid down in. One may come back as several, each with a
// part of its bounds.
Regions showing_parts(std::span<const Region> regions, double feather, Size frame);

// For rectangles with hard edges: parts that do not overlap at all. Empty if they would be too
// many.
std::optional<Regions> disjoint_parts(std::span<const Region> regions);

}  // namespace clvideo
