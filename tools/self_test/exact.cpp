#include "exact.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clvideo::info {
namespace {

struct Tap {
  int source;
  double weight;
};
// For each output sample of an axis.
using AxisTaps = std::vector<std::vector<Tap>>;

// Filters the rows and transposes, so that two calls do both axes.
Samples filtered_and_turned(const Samples& input, const AxisTaps& axis) {
  Samples output({input.size.height, static_cast<int>(axis.size())});
  for (int x = 0; x < output.size.height; ++x) {
    for (int y = 0; y < input.size.height; ++y) {
      double sum = 0;
      double weights = 0;
      for (const Tap& tap : axis[x]) {
        sum += tap.weight * input.at(tap.source, y);
        weights += tap.weight;
      }
      output.at(y, x) = sum / weights;
    }
  }
  return output;
}

AxisTaps scaling_taps(int from, int to, const Curve& curve, double zoom) {
  const double ratio = from / zoom / to;
  const double width = std::max(ratio, 1.0);
  AxisTaps axis(to);
  for (int j = 0; j < to; ++j) {
    const double centre = (from - from / zoom) / 2 + (j + 0.5) * ratio - 0.5;
    for (int i = static_cast<int>(std::floor(centre - 2 * width)); i < centre + 2 * width; ++i)
      axis[j].push_back({std::clamp(i, 0, from - 1), curve((i - centre) / width)});
  }
  return axis;
}

AxisTaps blurring_taps(int count, const Curve& curve) {
  AxisTaps axis(count);
  for (int distance = -count; distance <= count; ++distance) {
    const double weight = curve(distance);
    for (int j = 0; weight > 1e-6 && j < count; ++j) {
      const int i = j + distance;
      axis[j].push_back({i < 0 ? -1 - i : std::min(i, 2 * count - 1 - i), weight});
    }
  }
  return axis;
}

double sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

}  // namespace

double triangle(double x) {
  return std::max(0.0, 1 - std::abs(x));
}

double lanczos(double x) {
  return std::abs(x) < 2 ? sinc(x) * sinc(x / 2) : 0;
}

Curve gaussian(double sigma) {
  return [=](double x) { return std::exp(-x * x / (2 * sigma * sigma)); };
}

// Whole taps out to a radius, and as much of the next pair as makes up the variance.
Curve box(double sigma) {
  const double variance = sigma * sigma;
  const double radius = std::floor((std::sqrt(1 + 12 * variance) - 1) / 2);
  const double lack = (2 * radius + 1) * (variance - radius * (radius + 1) / 3);
  const double rim = lack / (2 * ((radius + 1) * (radius + 1) - variance));
  return [=](double x) { return std::abs(x) <= radius ? 1 : std::abs(x) == radius + 1 ? rim : 0; };
}

Samples scaled(const Samples& input, Size size, const Curve& curve, double zoom) {
  return filtered_and_turned(
      filtered_and_turned(input, scaling_taps(input.size.width, size.width, curve, zoom)),
      scaling_taps(input.size.height, size.height, curve, zoom));
}

Samples blurred(const Samples& input, const Curve& curve) {
  return filtered_and_turned(filtered_and_turned(input, blurring_taps(input.size.width, curve)),
                             blurring_taps(input.size.height, curve));
}

Components rgb_from(const Components& yuv) {
  constexpr double red_share = 0.2126;
  constexpr double blue_share = 0.0722;
  Components rgb = yuv;
  for (size_t i = 0; i < yuv[0].codes.size(); ++i) {
    const double luma = (yuv[0].codes[i] - 16) * 255 / 219;
    const double blue = luma + 2 * (1 - blue_share) * (yuv[1].codes[i] - 128) * 255 / 224;
    const double red = luma + 2 * (1 - red_share) * (yuv[2].codes[i] - 128) * 255 / 224;
    rgb[0].codes[i] = red;
    rgb[1].codes[i] = (luma - red_share * red - blue_share * blue) / (1 - red_share - blue_share);
    rgb[2].codes[i] = blue;
  }
  return rgb;
}

}  // namespace clvideo::info
