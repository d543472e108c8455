#include "shapes/shape.hpp"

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

void Shape::sweep_by(const Box& part, const Box& reach) {
  // Rounding must not make a sweep, which would turn an ellipse into a rectangle.
  const auto outward = [](double by) { return by > 1e-9 ? by : 0; };
  const Point back{outward(part.x - reach.x), outward(part.y - reach.y)};
  const Point on{outward(reach.right() - part.right()), outward(reach.bottom() - part.bottom())};
  if (back == Point{} && on == Point{}) return;
  const Point shift{std::min(sweep.x, 0.0) - back.x, std::min(sweep.y, 0.0) - back.y};
  box = box.moved(shift.x, shift.y);
  if (mask) mask.area = mask.area.moved(shift.x, shift.y);
  sweep = {std::abs(sweep.x) + back.x + on.x, std::abs(sweep.y) + back.y + on.y};
}

Box Shape::showing() const {
  const Box swept = sweep == Point{} ? box : box.joined(box.moved(sweep.x, sweep.y));
  return limit ? swept.within(*limit) : swept;
}

Box Shape::occupied() const {
  return is_only_mask && mask ? mask.from_cells()(Box::of(mask.mask->used())) : box;
}

}  // namespace clvideo
