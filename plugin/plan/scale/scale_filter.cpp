#include "plan/scale/scale_filter.hpp"

#include <cmath>
#include <numbers>

namespace clvideo {
namespace {

constexpr double kRounding = 1e-9;

struct FilterCurve {
  double radius;
  std::function<double(double)> at;
};

double sinc(double x) {
  x *= std::numbers::pi;
  return std::abs(x) < 1e-9 ? 1 : std::sin(x) / x;
}

// Mitchell and Netravali's family of cubics.
FilterCurve cubic(double b, double c) {
  return {2, [b, c](double x) {
            x = std::abs(x);
            if (x < 1)
              return ((12 - 9 * b - 6 * c) * x + (12 * b + 6 * c - 18)) * x * x + 6 - 2 * b;
            return (2 - x) * (2 - x) * (b * (2 - x) + 6 * c * (1 - x));
          }};
}

FilterCurve curve_of(const ScaleFilter& filter) {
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

// Converting or flipping alone must not soften the picture, as some of the curves would.
bool takes_nearest(const ScaleFilter& filter, const AxisMap& map) {
  return map.is_one_to_one() || filter.method == ScaleMethod::nearest;
}

double stretch_of(const ScaleFilter& filter, const AxisMap& map) {
  return (filter.antialias ? std::max(std::abs(map.step), 1.0) : 1) / filter.sharpness;
}

}  // namespace

bool AxisMap::is_one_to_one() const {
  return std::abs(std::abs(step) - 1) < kRounding &&
         std::abs(origin - std::round(origin)) < kRounding;
}

Weights scale_weights(const ScaleFilter& filter, const AxisMap& map) {
  const FilterCurve curve = curve_of(filter);
  const double stretch = stretch_of(filter, map);
  const std::function stretched = [&](double distance) { return curve.at(distance / stretch); };

  Weights weights(map.window, Edge::repeat);
  for (int output = 0; output < map.outputs; ++output) {
    const double centre = map.origin + output * map.step;
    if (takes_nearest(filter, map)) {
      const double tie_break = std::copysign(kRounding, map.step);
      weights.append_copy(static_cast<int>(std::floor(centre + 0.5 + tie_break)));
    } else if (filter.method == ScaleMethod::area) {
      const double half = std::abs(map.step) / 2;
      weights.append(centre, half + 0.5, [half](double distance) {
        return std::min(distance + 0.5, half) - std::max(distance - 0.5, -half);
      });
    } else {
      weights.append(centre, curve.radius * stretch, stretched);
    }
  }
  return weights;
}

CurvePtr sampled_curve(const ScaleFilter& filter) {
  const FilterCurve curve = curve_of(filter);
  return std::make_shared<Curve>([&](double x) { return curve.at(x * curve.radius); },
                                 Curve::Steps::even);
}

BlocksPtr scale_table(const ScaleFilter& filter, const AxisMap& map, const CurvePtr& curve) {
  constexpr int longest_sum = 64;
  const auto on_host = [filter, map] { return scale_weights(filter, map); };
  const double radius = curve_of(filter).radius * stretch_of(filter, map);
  // The area method's weights change shape with the ratio, so no single curve describes them.
  if (!curve || filter.method == ScaleMethod::area ||
      std::max(2 * radius, kBlockOutputs * std::abs(map.step)) > longest_sum)
    return std::make_shared<StoredBlocks>(on_host());
  // A tap at exactly the radius is left out, whichever way the arithmetic rounded.
  SampledBlocks::Sampling sampling{map.origin,         map.step, map.outputs, map.window,
                                   radius - kRounding, radius,   curve};
  if (takes_nearest(filter, map)) {
    sampling.origin += std::copysign(kRounding, map.step);
    sampling.reach = map.is_one_to_one() ? 0.25 : 0.5;
    sampling.curve = nullptr;
  }
  return std::make_shared<SampledBlocks>(std::move(sampling), on_host);
}

}  // namespace clvideo
