#include "picture/framing.hpp"

#include <cmath>
#include <utility>

namespace clvideo {
namespace {

double fraction_of(Range range, double position) {
  return (position - range.begin) / range.size();
}

Range centred(double exact_size, int extent, int alignment) {
  // Far past any picture worth seeing, and short of overflow.
  exact_size = std::min(exact_size, double{1 << 28});
  if (std::abs(exact_size - extent) <= 0.5) return {0, extent};
  if (exact_size > extent) {
    const int overhang = static_cast<int>(std::lround((exact_size - extent) / 2));
    return {-overhang, extent + overhang};
  }
  const int blocks = std::max(1, static_cast<int>(std::lround(exact_size / alignment)));
  const int size = std::min(extent, blocks * alignment);
  const int begin = (extent - size) / 2 / alignment * alignment;
  return {begin, begin + size};
}

}  // namespace

Orientation Orientation::of(const Affine& map) {
  const bool transposed = std::abs(map.xy * map.yx) > std::abs(map.xx * map.yy);
  return {transposed, (transposed ? map.xy : map.xx) < 0, (transposed ? map.yx : map.yy) < 0};
}

Affine Orientation::about_origin() const {
  const double across = flip_x ? -1 : 1;
  const double down = flip_y ? -1 : 1;
  return transposed ? Affine{0, across, 0, down, 0, 0} : Affine{across, 0, 0, 0, down, 0};
}

Zoom Zoom::around(Point centre, double factor) {
  const double size = 1 / factor;
  const auto edge = [&](double middle) { return std::clamp(middle - size / 2, 0.0, 1 - size); };
  return {{edge(centre.x), edge(centre.y)}, size};
}

Point Framing::to_output(Point input) const {
  Point unit{fraction_of(crop.x, input.x), fraction_of(crop.y, input.y)};
  if (orientation.transposed) std::swap(unit.x, unit.y);
  const auto placed = [&](Range range, double fraction, bool flipped, double corner) {
    return range.begin + ((flipped ? 1 - fraction : fraction) - corner) / zoom.size * range.size();
  };
  return {placed(placement.x, unit.x, orientation.flip_x, zoom.corner.x),
          placed(placement.y, unit.y, orientation.flip_y, zoom.corner.y)};
}

Affine Framing::to_input() const {
  // The slope and the intercept along one axis of the output.
  const auto line = [&](Range from, Range to, bool flipped, double corner) {
    const double length = flipped ? -from.size() : from.size();
    const double slope = length * zoom.size / to.size();
    return std::pair(slope, (flipped ? from.end : from.begin) + length * corner - slope * to.begin);
  };
  const bool turned = orientation.transposed;
  const auto [by_x, at_x] =
      line(turned ? crop.y : crop.x, placement.x, orientation.flip_x, zoom.corner.x);
  const auto [by_y, at_y] =
      line(turned ? crop.x : crop.y, placement.y, orientation.flip_y, zoom.corner.y);
  return turned ? Affine{0, by_y, at_y, by_x, 0, at_x} : Affine{by_x, 0, at_x, 0, by_y, at_y};
}

Box Framing::to_output(const Box& input) const {
  return Box::between(to_output(Point{input.x, input.y}),
                      to_output(Point{input.right(), input.bottom()}));
}

Rect place_picture(double aspect, Size output, Fit fit, Size alignment) {
  Rect placement = Rect::of(output);
  const double width_at_full_height = output.height * aspect;
  const double height_at_full_width = output.width / aspect;
  // A size that negotiation rounded to whole pixels earns no sliver of border.
  if (fit == Fit::stretch || std::abs(width_at_full_height - output.width) < 1 ||
      std::abs(height_at_full_width - output.height) < 1) {
    return placement;
  }
  if ((width_at_full_height < output.width) == (fit == Fit::inside)) {
    placement.x = centred(width_at_full_height, output.width, alignment.width);
  } else {
    placement.y = centred(height_at_full_width, output.height, alignment.height);
  }
  return placement;
}

}  // namespace clvideo
