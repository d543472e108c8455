#include "plan/color/color.hpp"

#include <cmath>
#include <numbers>

namespace clvideo {
namespace {

using Triple = std::array<double, 3>;

Triple to_rgb(const Encoding& from, const Triple& v) {
  if (from.model == ColorModel::rgb) return v;
  if (from.model == ColorModel::gray) return {v[0], v[0], v[0]};
  const auto [kr, kb, full_range] = from.color;
  const double red = v[0] + 2 * (1 - kr) * v[2];
  const double blue = v[0] + 2 * (1 - kb) * v[1];
  return {red, (v[0] - kr * red - kb * blue) / (1 - kr - kb), blue};
}

Triple from_rgb(const Encoding& to, const Triple& rgb) {
  if (to.model == ColorModel::rgb) return rgb;
  const auto [kr, kb, full_range] = to.color;
  const double luma = kr * rgb[0] + (1 - kr - kb) * rgb[1] + kb * rgb[2];
  return {luma, (rgb[2] - luma) / (2 * (1 - kb)), (rgb[0] - luma) / (2 * (1 - kr))};
}

double determinant(const Triple& a, const Triple& b, const Triple& c) {
  return a[0] * (b[1] * c[2] - b[2] * c[1]) - a[1] * (b[0] * c[2] - b[2] * c[0]) +
         a[2] * (b[0] * c[1] - b[1] * c[0]);
}

// How much of each of three colours adds up to `sum`, by Cramer's rule.
Triple amounts_of(const std::array<Triple, 3>& colors, const Triple& sum) {
  const auto& [a, b, c] = colors;
  const double whole = determinant(a, b, c);
  return {determinant(sum, b, c) / whole, determinant(a, sum, c) / whole,
          determinant(a, b, sum) / whole};
}

// At the strengths that add up to white.
std::array<Triple, 3> xyz_of_primaries(const Primaries& primaries) {
  const auto xyz = [](Point p) { return Triple{p.x, p.y, 1 - p.x - p.y}; };
  std::array colors{xyz(primaries.red), xyz(primaries.green), xyz(primaries.blue)};
  const Triple amounts = amounts_of(colors, xyz(primaries.white));
  for (size_t i = 0; i < 3; ++i) {
    for (double& value : colors.at(i)) value *= amounts.at(i) / primaries.white.y;
  }
  return colors;
}

// Bradford's adaptation: each cone's response is scaled so that one white becomes the other.
Triple adapted(const Triple& xyz, Point from_white, Point to_white) {
  constexpr std::array<Triple, 3> cones_of_axes{
      {{0.8951, -0.7502, 0.0389}, {0.2664, 1.7135, -0.0685}, {-0.1614, 0.0367, 1.0296}}};
  const auto response = [&](const Triple& color, size_t cone) {
    return color[0] * cones_of_axes[0].at(cone) + color[1] * cones_of_axes[1].at(cone) +
           color[2] * cones_of_axes[2].at(cone);
  };
  const auto white = [](Point p) { return Triple{p.x / p.y, 1, (1 - p.x - p.y) / p.y}; };
  Triple cones{};
  for (size_t cone = 0; cone < 3; ++cone) {
    cones.at(cone) =
        response(xyz, cone) * response(white(to_white), cone) / response(white(from_white), cone);
  }
  return amounts_of(cones_of_axes, cones);
}

ColorMatrix product(const ColorMatrix& second, const ColorMatrix& first) {
  ColorMatrix both{};
  for (size_t row = 0; row < 4; ++row) {
    both.at(row)[4] = second.at(row)[4];
    for (size_t column = 0; column < 5; ++column) {
      for (size_t term = 0; term < 4; ++term)
        both.at(row).at(column) += second.at(row).at(term) * first.at(term).at(column);
    }
  }
  return both;
}

}  // namespace

Encoding Encoding::of_codes(const Picture& picture) {
  const PixelFormat& format = picture.format;
  Encoding encoding{.model = format.model, .color = picture.color};
  if (format.components[kAlpha])
    encoding.fourth = format.has_alpha ? Fourth::alpha : Fourth::padding;
  // Floats run from 0 to 1, and their chroma from -0.5 to 0.5.
  if (is_float(format.type)) return encoding;
  for (int index = 0; index < 4; ++index) {
    const auto& component = format.components.at(index);
    if (!component) continue;
    const double eight_bit_code = std::ldexp(1.0, component->depth - 8);
    const bool chroma = format.model == ColorModel::yuv && (index == 1 || index == 2);
    const bool limited = !picture.color.full_range && index != kAlpha;
    const double black = limited ? 16 : 0;
    const double steps = chroma ? 224 : 219;
    encoding.offset.at(index) = (chroma ? 128 : black) * eight_bit_code;
    encoding.scale.at(index) = limited ? steps * eight_bit_code : 256 * eight_bit_code - 1;
  }
  return encoding;
}

Encoding Encoding::of_samples(const Picture& picture) {
  Encoding encoding = of_codes(picture);
  for (int index = 0; index < 4; ++index) {
    if (const auto& component = picture.format.components.at(index)) {
      encoding.offset.at(index) *= 1 << component->shift;
      encoding.scale.at(index) *= 1 << component->shift;
    }
  }
  return encoding;
}

ColorMatrix color_matrix(Encoding from, Encoding to) {
  // Gray is the luma as it stands, whichever matrix made it.
  if (from.model == ColorModel::yuv && to.model == ColorModel::gray) to.color = from.color;
  ColorMatrix matrix{};
  for (size_t column = 0; column < 3; ++column) {
    Triple unit{};
    unit.at(column) = 1;
    const Triple image = from_rgb(to, to_rgb(from, unit));
    for (size_t row = 0; row < 3; ++row) {
      matrix.at(row).at(column) = std::abs(image.at(row)) < 1e-9 ? 0 : image.at(row);
    }
  }
  const bool fourth_carries_over = from.fourth == to.fourth && from.fourth != Fourth::nothing;
  matrix[kAlpha].at(fourth_carries_over ? kAlpha : 4) = 1;

  for (size_t row = 0; row < 4; ++row) {
    auto& terms = matrix.at(row);
    terms[4] = to.offset.at(row) + to.scale.at(row) * terms[4];
    for (size_t column = 0; column < 4; ++column) {
      terms.at(column) *= to.scale.at(row) / from.scale.at(column);
      terms[4] -= terms.at(column) * from.offset.at(column);
    }
    if (std::abs(terms[4]) < 1e-9) terms[4] = 0;
  }
  return matrix;
}

// videobalance works on the codes of 8-bit YUV whatever their range, and takes RGB there by BT.601.
ColorMatrix Balance::after(const ColorMatrix& matrix, const Picture& picture) const {
  if (*this == Balance{}) return matrix;
  const Encoding codes = Encoding::of_codes(picture);
  const bool is_rgb = picture.format.model == ColorModel::rgb;
  const double step =
      is_rgb ? 1 : std::ldexp(1.0, picture.format.components[0].value_or(Component{}).depth - 8);
  const double along = saturation * std::cos(std::numbers::pi * hue);
  const double across = saturation * std::sin(std::numbers::pi * hue);
  const ColorMatrix balance{{{contrast, 0, 0, 0, step * (16 - 16 * contrast + 255 * brightness)},
                             {0, along, across, 0, step * 128 * (1 - along - across)},
                             {0, -across, along, 0, step * 128 * (1 - along + across)},
                             {0, 0, 0, 1, 0}}};
  if (!is_rgb) return product(balance, matrix);
  const Encoding yuv{ColorModel::yuv, {}, codes.fourth, {16, 128, 128, 0}, {219, 224, 224, 1}};
  return product(product(color_matrix(yuv, codes), product(balance, color_matrix(codes, yuv))),
                 matrix);
}

std::array<float, 4> codes_for(uint32_t argb, const Encoding& encoding, const Layer& layer) {
  const Encoding bytes{.fourth = Fourth::alpha, .scale = {255, 255, 255, 255}};
  const ColorMatrix matrix = color_matrix(bytes, encoding);
  const std::array<uint32_t, 5> rgba{argb >> 16 & 255, argb >> 8 & 255, argb & 255, argb >> 24, 1};
  std::array<float, 4> codes{};
  for (size_t channel = 0; channel < codes.size(); ++channel) {
    const auto& terms = matrix.at(layer.components.at(channel));
    double code = 0;
    for (size_t term = 0; term < terms.size(); ++term) code += terms.at(term) * rgba.at(term);
    codes.at(channel) = static_cast<float>(code);
  }
  return codes;
}

ColorTransform::ColorTransform(const std::function<double(double)>& to_linear,
                               const std::function<double(double)>& from_linear)
    : decode(std::make_shared<Curve>(to_linear, Curve::Steps::even)),
      encode(std::make_shared<Curve>(from_linear, Curve::Steps::by_octave)) {}

void ColorTransform::change_gamut(const Primaries& from, const Primaries& to) {
  const std::array<Triple, 3> source = xyz_of_primaries(from);
  for (size_t column = 0; column < 3; ++column) {
    tone.luminance.at(column) = static_cast<float>(xyz_of_primaries(to).at(column)[1]);
    const Triple amounts =
        amounts_of(xyz_of_primaries(to), adapted(source.at(column), from.white, to.white));
    for (size_t row = 0; row < 3; ++row)
      gamut.at(3 * row + column) = static_cast<float>(amounts.at(row));
  }
}

}  // namespace clvideo
