// The text of the `regions` property.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "plan/geometry.hpp"

namespace clvideo {

struct Length {
  double value = 0;
  bool percent = false;

  bool operator==(const Length&) const = default;
};

struct Zone {
  std::array<Length, 4> lengths;  // x, y, width, height

  Box in(Size frame) const;
  bool operator==(const Zone&) const = default;
};

// Parses "x,y,w,h;x,y,w,h". Throws an Error that quotes the part at fault.
std::vector<Zone> parse_zones(std::string_view typed);

}  // namespace clvideo
