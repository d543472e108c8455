#include "plan/regions/shape.hpp"

namespace clvideo {

Shape Shape::of(PlacedMask mask) {
  const Box area = mask.area;
  return {.box = area, .mask = std::move(mask), .is_only_mask = true};
}

Shape Shape::of(std::vector<Point> polygon) {
  const auto [left, right] = std::ranges::minmax(polygon, {}, &Point::x);
  const auto [top, bottom] = std::ranges::minmax(polygon, {}, &Point::y);
  return {.box = Box::between({left.x, top.y}, {right.x, bottom.y}), .polygon = std::move(polygon)};
}

Shape Shape::mapped(const Affine& map) const {
  Shape result = *this;
  result.box = map(box);
  if (mask) {
    result.mask.area = map(mask.area);
    result.mask.orientation = Orientation::of(map.after(mask.orientation.about_origin()));
  }
  for (Point& corner : result.polygon) corner = map(corner);
  result.sweep = map.linear_part()(sweep);
  if (limit) result.limit = map(*limit);
  return result;
}

}  // namespace clvideo
