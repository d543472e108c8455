// Which part of the input goes where in the output.
#pragma once

#include "plan/geometry.hpp"

namespace clvideo {

// First the axes are swapped, then the result is flipped.
struct Orientation {
  bool transposed = false;
  bool flip_x = false;
  bool flip_y = false;

  bool operator==(const Orientation&) const = default;
};

struct Framing {
  Rect crop;       // in the input
  Rect placement;  // in the output, which it may overhang
  Orientation orientation;

  static Framing unchanged(const Rect& area) { return {area, area, {}}; }
  Point to_output(Point input) const;
  Point to_input(Point output) const;
  Box to_output(const Box& input) const;
  bool operator==(const Framing&) const = default;
};

enum class Fit { stretch, inside, cover };

// Centres a picture that is `aspect` times as wide as high, in output pixels. Borders come in whole
// blocks of `alignment`, so that no chroma sample or field pair is part border.
Rect place_picture(double aspect, Size output, Fit fit, Size alignment);

}  // namespace clvideo
