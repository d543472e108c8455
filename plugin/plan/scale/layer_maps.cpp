#include "plan/scale/layer_maps.hpp"

#include <cmath>

namespace clvideo {
namespace {

Range readable(const Grid& grid, Range luma) {
  const Range covered = grid.covering(luma);
  if (!covered.empty()) return covered;
  const int nearest = std::min(covered.begin, grid.count - 1);
  return {nearest, nearest + 1};
}

// Output position p lies at source position slope * p + intercept, in luma pixels.
AxisMap axis_map(const Grid& from, Range crop, const Grid& to, Range outputs, double slope,
                 double intercept) {
  return {.origin = (slope * to.centre(outputs.begin) + intercept - from.centre(0)) / from.pitch(),
          .step = slope * to.pitch() / from.pitch(),
          .outputs = outputs.size(),
          .window = readable(from, crop)};
}

}  // namespace

Rect readable(const Layer& layer, const Rect& luma) {
  return {readable(layer.x, luma.x), readable(layer.y, luma.y)};
}

std::array<AxisMap, 2> axis_maps(const Layer& from, const Layer& to, const Framing& framing,
                                 const Rect& area) {
  const Affine map = framing.to_input();
  if (framing.orientation.transposed) {
    return {axis_map(from.x, framing.crop.x, to.y, area.y, map.xy, map.x0),
            axis_map(from.y, framing.crop.y, to.x, area.x, map.yx, map.y0)};
  }
  return {axis_map(from.x, framing.crop.x, to.x, area.x, map.xx, map.x0),
          axis_map(from.y, framing.crop.y, to.y, area.y, map.yy, map.y0)};
}

std::optional<int> shift_of(const AxisMap& map) {
  const auto first = static_cast<int>(std::lround(map.origin));
  if (map.is_one_to_one() && map.step > 0 && map.window.contains({first, first + map.outputs}))
    return first;
  return std::nullopt;
}

}  // namespace clvideo
