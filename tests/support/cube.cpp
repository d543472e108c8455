#include "support/cube.hpp"

#include <glib/gstdio.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <sstream>

#include "pipeline/holders.hpp"

namespace clvideo::test {

Rgb wavy_grade(const Rgb& color) {
  const auto [r, g, b] = color;
  return {0.5 + 0.45 * std::sin(4 * r * g + b), std::sqrt(0.8 * g + 0.2 * r * b),
          1.1 * b * b - 0.2 * r * g + 0.05};
}

std::string Cube::entries() const {
  std::ostringstream out;
  for (int i = 0; i < (is_3d ? points * points * points : points); ++i) {
    const auto axis = [&](int period) {
      return static_cast<double>((is_3d ? i / period : i) % points) / (points - 1);
    };
    const Rgb color = wavy_grade({axis(1), axis(points), axis(points * points)});
    out << color[0] << ' ' << color[1] << ' ' << color[2] << '\n';
  }
  return out.str();
}

std::string Cube::text() const {
  std::ostringstream out;
  out << (is_3d ? "LUT_3D_SIZE " : "LUT_1D_SIZE ") << points << "\nDOMAIN_MIN " << least << ' '
      << least << ' ' << least << "\nDOMAIN_MAX " << most << ' ' << most << ' ' << most << '\n';
  return out.str() + entries();
}

Rgb Cube::operator()(Rgb color) const {
  const double step = 1.0 / (points - 1);
  Rgb corner{};
  for (size_t c = 0; c < 3; ++c) {
    const double place = std::clamp((color.at(c) - least) / (most - least), 0.0, 1.0) / step;
    corner.at(c) = std::min(std::floor(place), points - 2.0) * step;
    color.at(c) = place - corner.at(c) / step;
  }
  Rgb result = wavy_grade(corner);
  std::array<size_t, 3> axes{0, 1, 2};
  std::ranges::sort(axes, std::greater(), [&](size_t axis) { return color.at(axis); });
  for (const size_t axis : axes) {
    if (!is_3d) {
      const auto curve = [&](double at) { return wavy_grade({at, at, at}).at(axis); };
      result.at(axis) =
          std::lerp(curve(corner.at(axis)), curve(corner.at(axis) + step), color.at(axis));
      continue;
    }
    const Rgb before = wavy_grade(corner);
    corner.at(axis) += step;
    for (size_t c = 0; c < 3; ++c)
      result.at(c) += color.at(axis) * (wavy_grade(corner).at(c) - before.at(c));
  }
  return result;
}

ScratchFile::ScratchFile(const std::string& contents) {
  gchar* name = nullptr;
  g_close(g_file_open_tmp(nullptr, &name, nullptr), nullptr);
  path_ = StringPtr(name).get();
  write(contents);
}

ScratchFile::~ScratchFile() {
  g_unlink(path_.c_str());
}

void ScratchFile::write(const std::string& contents) const {
  std::ofstream(path_, std::ios::binary) << contents;
}

}  // namespace clvideo::test
