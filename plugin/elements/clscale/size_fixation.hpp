#pragma once

#include <gst/gst.h>

#include "base/geometry.hpp"

namespace clvideo {

constexpr const char* kPixelAspect = "pixel-aspect-ratio";

struct Ratio {
  int64_t numerator = 1;
  int64_t denominator = 1;

  double value() const { return static_cast<double>(numerator) / static_cast<double>(denominator); }
  Ratio inverse() const { return {denominator, numerator}; }
  bool operator==(const Ratio&) const = default;
};

struct FrameGeometry {
  Size size;
  Ratio pixel_aspect;

  static FrameGeometry of(const GstStructure* fixed);
  FrameGeometry transposed() const { return {{size.height, size.width}, pixel_aspect.inverse()}; }
  // Width over height on the screen.
  Ratio display_aspect() const;
};

struct SizeRules {
  bool adds_pixel_aspect = true;    // a missing one is free, and not 1/1
  bool keeps_pixel_aspect = false;  // a free one stays as near the source's as it can
  Size multiple{1, 1};              // of a width or height that the caps leave open
};

struct FixedSize {
  Size rounded;
  Size exact;  // what it would be with a multiple of 1
};

Size nearest_allowed(const GstStructure* fields, Size wish);

// Fixes width, height and pixel-aspect-ratio so that the display aspect ratio is kept if it can be,
// changing as little as it can: first the pixel aspect ratio, then the width, then the height.
FixedSize fixate_size(const FrameGeometry& from, GstStructure* to, const SizeRules& rules);

}  // namespace clvideo
