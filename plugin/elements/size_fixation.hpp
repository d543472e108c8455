#pragma once

#include <gst/gst.h>

#include "plan/geometry.hpp"

namespace clvideo {

struct Ratio {
  int64_t numerator = 1;
  int64_t denominator = 1;

  double value() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }
  Ratio inverse() const { return {denominator, numerator}; }
  bool operator==(const Ratio&) const = default;
};

struct PictureShape {
  Size size;
  Ratio pixel_aspect;

  static PictureShape of(const GstStructure* fixed);
  PictureShape transposed() const { return {{size.height, size.width}, pixel_aspect.inverse()}; }
  // Width over height on the screen.
  Ratio display_aspect() const;
};

// Fixes width, height and pixel-aspect-ratio so that the display aspect ratio is kept if it can be,
// changing as little as it can: first the pixel aspect ratio, then the width, then the height.
// A missing pixel-aspect-ratio is free if `may_add_pixel_aspect`, and otherwise 1/1.
void fixate_size(const PictureShape& from, GstStructure* to, bool may_add_pixel_aspect);

}  // namespace clvideo
