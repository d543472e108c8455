// The manual's formulas in float64. They share no code with the plans and kernels that they judge.
#pragma once

#include <functional>
#include <vector>

#include "base/geometry.hpp"

namespace clvideo::info {

// One component of a frame, in codes. A sample that may be anything is NaN.
struct Samples {
  explicit Samples(Size extent)
      : size(extent), codes(static_cast<size_t>(extent.width) * extent.height) {}

  double& at(int x, int y) { return codes[static_cast<size_t>(y) * size.width + x]; }
  double at(int x, int y) const { return codes[static_cast<size_t>(y) * size.width + x]; }

  Size size;
  std::vector<double> codes;
};

// Y, U, V with centred chroma, or R, G, B.
using Components = std::vector<Samples>;

// A weight for each distance, in samples.
using Curve = std::function<double(double)>;
double triangle(double x);
double lanczos(double x);
Curve gaussian(double sigma);
Curve box(double sigma);

// The middle 1/zoom of the picture, antialiased. `curve` is 0 beyond 2.
Samples scaled(const Samples& input, Size size, const Curve& curve, double zoom = 1);
Samples blurred(const Samples& input, const Curve& curve);
// 8-bit BT.709 of limited range, on one grid, to full range.
Components rgb_from(const Components& yuv);

}  // namespace clvideo::info
