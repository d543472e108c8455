// From the boxes that were asked for to the regions that get covered.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/blur_filter.hpp"
#include "plan/picture.hpp"

namespace clvideo {

constexpr size_t kMaxRegions = 4096;

enum class RegionShape { rectangle, ellipse };

struct BlurSettings {
  BlurMethod method = BlurMethod::gaussian;
  double sigma = 1.2;
  bool premultiply = true;
  uint32_t color = 0xff000000;
  double region_strength = 0.1;
  RegionShape shape = RegionShape::rectangle;
  double margin = 0;
  double feather = 0;
  bool invert = false;

  double sigma_for(double shorter_side) const;
  bool changes_nothing_at(double at_sigma) const {
    return at_sigma == 0 && method != BlurMethod::fill;
  }
  bool operator==(const BlurSettings&) const = default;
};

// The boxes that are asked for on one frame.
struct Selection {
  std::vector<Box> boxes;
  // Set once they are too many to keep: the longest of their shorter sides.
  std::optional<double> overflow;

  void add(const Box& box);
  void add_overflow(double shorter_side);
  bool operator==(const Selection&) const = default;
};

struct Region {
  Box shape;
  bool ellipse = false;
  Rect bounds;  // in the frame, feather included
  double sigma = 0;
};

// Weakest first, which is the order to lay them down in. Leaves out what would not show.
std::vector<Region> regions_for(std::span<const Box> boxes, const BlurSettings& settings,
                                const Picture& picture);

}  // namespace clvideo
