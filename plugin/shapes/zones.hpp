// The text of the `regions` property.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "shapes/shape.hpp"

namespace clvideo {

struct Length {
  double value = 0;
  bool percent = false;

  bool operator==(const Length&) const = default;
};

struct Zone {
  std::string typed;
  // x, y, width and height, or else x and y of each corner of a polygon.
  std::vector<Length> lengths;

  bool is_polygon() const { return lengths.size() > 4; }
  // Whether it would cover another part of a frame of another size.
  bool counts_pixels() const;
  Shape in(Size frame) const;
};

// Parses "x,y,w,h;polygon:x,y,x,y,x,y". "none" gives an empty list, and blank text no list at all.
// Throws an Error that quotes the part at fault.
std::optional<std::vector<Zone>> parse_zones(std::string_view typed);

}  // namespace clvideo
