// The scaling methods, as weights.
#pragma once

#include "plan/weights.hpp"

namespace clvideo {

// Numbered as videoscale numbers them.
enum class ScaleMethod {
  nearest,
  bilinear,
  four_tap,
  lanczos,
  bilinear2,
  sinc,
  hermite,
  spline,
  catrom,
  mitchell
};

struct ScaleFilter {
  ScaleMethod method = ScaleMethod::bilinear;
  bool antialias = true;
  double envelope = 2;
  double sharpness = 1;
  double sharpen = 0;

  bool is_bilinear() const {
    return method == ScaleMethod::bilinear || method == ScaleMethod::bilinear2;
  }
  bool operator==(const ScaleFilter&) const = default;
};

// Output j is centred on source sample origin + j * step. Taps past the window read its edge.
struct AxisMap {
  double origin = 0;
  double step = 1;
  int outputs = 0;
  Range window;

  bool operator==(const AxisMap&) const = default;
};

Weights scale_weights(const ScaleFilter& filter, const AxisMap& map);

}  // namespace clvideo
