// Colour look-up tables, and the .cube files that hold them.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "tables/tables.hpp"

namespace clvideo {

// A curve for each channel, a cube after it, or both, as kernels/lut.cl reads them.
class Lut final : public Table {
 public:
  using Color = std::array<float, 4>;  // the fourth is not used
  struct Stage {
    int points = 0;  // along an axis; 0 if there is no such stage
    Color least{0, 0, 0};
    Color most{1, 1, 1};
  };

  static constexpr int kMostCurvePoints = 65536;
  static constexpr int kMostCubePoints = 129;
  static constexpr size_t kMostBytes = 100'000'000;

  // The curve's entries come first. In the cube, red changes fastest.
  Lut(const Stage& curve, const Stage& cube, std::vector<Color> entries)
      : curve_(curve), cube_(cube), entries_(std::move(entries)) {}

  const Stage& curve() const { return curve_; }
  const Stage& cube() const { return cube_; }
  void append_words(std::vector<uint32_t>& words) const override;

 private:
  Stage curve_;
  Stage cube_;
  std::vector<Color> entries_;
};
using LutPtr = std::shared_ptr<const Lut>;

// These throw an error that names the line of a mistake.
LutPtr parse_cube(std::string_view contents);
LutPtr read_cube(const std::string& path);

}  // namespace clvideo
