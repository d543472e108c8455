#include "plan/scale_filter.hpp"

#include <cmath>
#include <numbers>

namespace clvideo {
namespace {

struct Shape {
  double radius;
  std::function<double(double)> at;
};

double sinc(double x) {
  x *= std::numbers::pi;
  return std::abs(x) < 1e-9 ? 1 : std::sin(x) / x;
}

// Mitchell and Netravali's family of cubics.
Shape cubic(double b, double c) {
  return {2, [b, c](double x) {
            x = std::abs(x);
            if (x < 1)
              return ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + 6 - 2 * b;
            return (2 - x) * (2 - x) * (b * (2 - x) + 6 * c * (1 - x));
          }};
}

Shape shape_of(const ScaleFilter& filter) {
  switch (filter.method) {
    case ScaleMethod::four_tap:
      return {2, sinc};
    case ScaleMethod::sinc:
      return {filter.envelope, sinc};
    case ScaleMethod::lanczos:
      return {filter.envelope, [filter](double x) {
                return (sinc(x) - filter.sharpen) * sinc(x / filter.envelope);
              }};
    case ScaleMethod::hermite:
      return cubic(0, 0);
    case ScaleMethod::spline:
      return cubic(1, 0);
    case ScaleMethod::catrom:
      return cubic(0, 0.5);
    case ScaleMethod::mitchell:
      return cubic(1.0 / 3, 1.0 / 3);
    default:
      return {1, [](double x) { return 1 - std::abs(x); }};
  }
}

}  // namespace

Weights scale_weights(const ScaleFilter& filter, const AxisMap& map) {
  constexpr double rounding = 1e-9;
  const double ratio = std::abs(map.step);
  // Converting or flipping alone must not soften the picture, as some of the shapes would.
  const bool one_to_one =
      std::abs(ratio - 1) < rounding && std::abs(map.origin - std::round(map.origin)) < rounding;
  const Shape shape = shape_of(filter);
  const double stretch = (filter.antialias ? std::max(ratio, 1.0) : 1) / filter.sharpness;
  const std::function stretched = [&](double distance) { return shape.at(distance / stretch); };

  Weights weights(map.window, Edge::repeat);
  for (int output = 0; output < map.outputs; ++output) {
    const double centre = map.origin + output * map.step;
    if (one_to_one || filter.method == ScaleMethod::nearest) {
      const double tie_break = std::copysign(rounding, map.step);
      weights.append_copy(static_cast<int>(std::floor(centre + 0.5 + tie_break)));
    } else {
      weights.append(centre, shape.radius * stretch, stretched);
    }
  }
  return weights;
}

}  // namespace clvideo
