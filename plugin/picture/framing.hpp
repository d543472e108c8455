// Which part of the input goes where in the output.
#pragma once

#include "base/geometry.hpp"

namespace clvideo {

// First the axes are swapped, then the result is flipped.
struct Orientation {
  bool transposed = false;
  bool flip_x = false;
  bool flip_y = false;

  static Orientation of(const Affine& map);
  Affine about_origin() const;
  bool operator==(const Orientation&) const = default;
};

// The part of the cropped, upright picture that shows, in fractions of it.
struct Zoom {
  Point corner;
  double size = 1;

  // Moved as needed to stay inside.
  static Zoom around(Point centre, double factor);
  bool operator==(const Zoom&) const = default;
};

struct Framing {
  Rect crop;       // in the input
  Rect placement;  // in the output, which it may overhang
  Orientation orientation;
  Zoom zoom;

  static Framing unchanged(const Rect& area) { return {area, area, {}}; }
  Point to_output(Point input) const;
  Affine to_input() const;
  Box to_output(const Box& input) const;
  bool operator==(const Framing&) const = default;
};

enum class Fit { stretch, inside, cover };

// Centres a picture that is `aspect` times as wide as high, in output pixels. Borders come in whole
// blocks of `alignment`, so that no chroma sample or field pair is part border.
Rect place_picture(double aspect, Size output, Fit fit, Size alignment);

}  // namespace clvideo
