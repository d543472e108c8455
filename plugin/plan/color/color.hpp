// The arithmetic between one picture's codes and another's.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "picture/picture.hpp"
#include "plan/layer.hpp"
#include "tables/tables.hpp"

namespace clvideo {

enum class Fourth { nothing, padding, alpha };

// How values in 0..1 (chroma: -0.5..0.5) are stored: code = offset + scale * value.
struct Encoding {
  ColorModel model = ColorModel::rgb;
  ColorSpace color;
  Fourth fourth = Fourth::nothing;
  std::array<double, 4> offset{};
  std::array<double, 4> scale{1, 1, 1, 1};

  static Encoding of_codes(const Picture& picture);
  // As kernels read them: not yet shifted down.
  static Encoding of_samples(const Picture& picture);
};

// Row i makes component i from the four source components and, last, a constant.
using ColorMatrix = std::array<std::array<double, 5>, 4>;

// Terms that cancel are exactly 0, so the matrix shows which components each output needs.
ColorMatrix color_matrix(Encoding from, Encoding to);

// As videobalance has them.
struct Balance {
  double brightness = 0;
  double contrast = 1;
  double saturation = 1;
  double hue = 0;

  // `matrix`, which gives the codes of `picture`, and then this balance.
  ColorMatrix after(const ColorMatrix& matrix, const Picture& picture) const;
  bool operator==(const Balance&) const = default;
};

// An ARGB colour as the codes of a layer's channels.
std::array<float, 4> codes_for(uint32_t argb, const Encoding& encoding, const Layer& layer);

// CIE x and y.
struct Primaries {
  Point red, green, blue, white;
};

// The way from the input's RGB, through linear light, to the output's.
struct ColorTransform {
  ColorTransform(const std::function<double(double)>& to_linear,
                 const std::function<double(double)>& from_linear);
  void change_gamut(const Primaries& from, const Primaries& to);

  CurvePtr decode;
  CurvePtr encode;
  bool clips = false;  // as in Conversion
  ToneMap tone;
  std::array<float, 9> gamut = ConvertColor{}.gamut;
};

}  // namespace clvideo
