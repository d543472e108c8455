// Where the samples of one layer lie in another, under a framing.
#pragma once

#include <array>
#include <optional>

#include "picture/framing.hpp"
#include "plan/layer.hpp"
#include "plan/scale/scale_filter.hpp"

namespace clvideo {

// The samples that hold these luma pixels. A crop can leave a field no row of its own, and then the
// nearest stands in.
Rect readable(const Layer& layer, const Rect& luma);

// Of an area of `to`: for the source's x axis, and then its y axis.
std::array<AxisMap, 2> axis_maps(const Layer& from, const Layer& to, const Framing& framing,
                                 const Rect& area);

// The first source sample, if the outputs are it and those after it, unchanged.
std::optional<int> shift_of(const AxisMap& map);

}  // namespace clvideo
