// From the shapes that were asked for to the regions that get covered.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "picture/picture.hpp"
#include "plan/blur/blur_filter.hpp"
#include "shapes/mask_cache.hpp"

namespace clvideo {

constexpr size_t kMaxRegions = 4096;
constexpr int kMaxMaskLayers = 32;

enum class RegionShape { rectangle, ellipse, mask };

struct BlurSettings {
  BlurMethod method = BlurMethod::gaussian;
  double sigma = 1.2;
  bool premultiply = true;
  uint32_t color = 0xff000000;
  double region_strength = 0.3;
  RegionShape shape = RegionShape::rectangle;
  double margin = 0;
  double feather = 0;
  bool invert = false;

  double sigma_for(double shorter_side) const;
  bool changes_nothing_at(double at_sigma) const {
    return at_sigma == 0 && method != BlurMethod::fill;
  }
  bool takes_mask_of(const Shape& asked) const {
    return asked.is_only_mask || shape == RegionShape::mask;
  }
  bool operator==(const BlurSettings&) const = default;
};

// What is asked for on one frame.
struct Selection {
  std::vector<Shape> shapes;
  bool whole = false;  // the frame is to be covered instead, as one region

  // Past kMaxRegions, it covers the whole.
  void add(const Shape& shape);
  void cover_whole();
  bool empty() const { return shapes.empty() && !whole; }
  bool operator==(const Selection&) const = default;
};

struct Region {
  Box shape;
  bool ellipse = false;
  Rect bounds;  // in the frame, feather included
  double sigma = 0;
  PlacedMask mask;

  bool is_rectangle() const { return !ellipse && !mask; }
};
using Regions = std::vector<Region>;

// Whether their masks and polygons would cover the frame more than kMaxMaskLayers times.
bool has_too_many_masks(std::span<const Shape> shapes, const BlurSettings& settings,
                        const Picture& picture);

// Weakest first, which is the order to lay them down in. Leaves out what would not show.
Regions regions_for(std::span<const Shape> shapes, const BlurSettings& settings,
                    const Picture& picture, MaskCache& masks);

}  // namespace clvideo
