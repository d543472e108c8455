// The scaling methods, as weights.
#pragma once

#include "tables/tables.hpp"

namespace clvideo {

// Numbered as videoscale numbers those that it has.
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
  mitchell,
  area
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

  // Whether each output lies on a source sample of its own.
  bool is_one_to_one() const;

  bool operator==(const AxisMap&) const = default;
};

Weights scale_weights(const ScaleFilter& filter, const AxisMap& map);

// The filter's weight at each fraction of its radius.
CurvePtr sampled_curve(const ScaleFilter& filter);
// With a `curve`, the device makes the table, unless the method is area or the sums are too long
// for floats.
BlocksPtr scale_table(const ScaleFilter& filter, const AxisMap& map,
                      const CurvePtr& curve = nullptr);

}  // namespace clvideo
