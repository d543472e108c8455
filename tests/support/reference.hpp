// The exact, unrounded results, straight from the manual's formulas. Nothing here is shared with
// the product: no tables, no stages, no float32.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "support/image.hpp"
#include "support/reference_light.hpp"

namespace clvideo::test {

struct Area {
  int x = 0;
  int y = 0;
  int width = 0;
  int height = 0;

  bool holds(double px, double py) const {
    return px >= x && px < x + width && py >= y && py < y + height;
  }
};

struct Scaling {
  std::string method = "bilinear";
  bool antialias = true;
  double envelope = 2;
  double sharpness = 1;
  double sharpen = 0;
  bool premultiply = true;
  bool linear_light = false;
  std::optional<Area> crop;
  std::optional<Area> picture;  // in the output
  std::string direction = "identity";
  uint32_t border = 0xff000000;
  int field = 0;                        // of an alternate stream's buffer
  std::array<double, 3> zoom{0, 0, 1};  // left, top and size, as fractions of the upright picture
  std::optional<ToneMapping> tone;
  std::function<Rgb(Rgb)> lut;
};
Image exact_scale(const Image& input, const GstVideoInfo& output, const Scaling& scaling = {});

// The input scaled onto `scaling.picture`, and laid over `below`.
Image exact_blend(Image below, const Image& input, const Scaling& scaling, double opacity,
                  bool replaces);

struct Blurring {
  double sigma = 1.2;
  std::string method = "gaussian";
  bool premultiply = true;
};
Image exact_blur(const Image& input, const Blurring& blurring);

Image exact_fill(const GstVideoInfo& info, uint32_t argb);
// `over` where a sample's pixels lie in the area, and `under` elsewhere.
Image pasted(Image under, const Image& over, const Area& area);

}  // namespace clvideo::test
