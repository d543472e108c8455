#include "plan/blur/regions.hpp"

#include <cmath>

#include "plan/blur/visibility.hpp"

namespace clvideo {
namespace {

// A box rounded outward to whole samples. Anything past the feather's reach outside the frame is
// cut off.
struct PixelBounds {
  PixelBounds(const Box& box, const Picture& picture, double feather) {
    const Size alignment = picture.alignment();
    const int reach = static_cast<int>(std::ceil(feather));
    const auto outward = [&](double begin, double size, int frame, int step) {
      // 10% of 1920 is 192, even if the arithmetic made it a hair more.
      constexpr double rounding = 1e-9;
      const double low = std::floor(begin / step + rounding) * step;
      const double high = std::ceil((begin + size) / step - rounding) * step;
      const double limit = round_up(frame + reach, step);
      is_absurd = is_absurd || low < -limit || high > 2 * limit;
      return Range{static_cast<int>(std::clamp(low, -limit, 2 * limit)),
                   static_cast<int>(std::clamp(high, -limit, 2 * limit))};
    };
    pixels = {outward(box.x, box.width, picture.size.width, alignment.width),
              outward(box.y, box.height, picture.size.height, alignment.height)};
    if (!pixels.empty()) bounds = pixels.grown(reach).within(Rect::of(picture.size));
  }

  bool is_absurd = false;
  Rect pixels;
  Rect bounds;  // in the frame, feather included
};

bool is_drawn(const Shape& shape, const BlurSettings& settings) {
  return !shape.polygon.empty() || (shape.mask && settings.takes_mask_of(shape));
}

const Box& area_of(const Shape& shape, const BlurSettings& settings) {
  return shape.mask && settings.takes_mask_of(shape) ? shape.mask.area : shape.box;
}

Box grown_and_swept(const Shape& shape, const BlurSettings& settings) {
  const Box& area = area_of(shape, settings);
  const Box grown = area.grown(settings.margin * area.width, settings.margin * area.height);
  return shape.sweep == Point{} ? grown : grown.joined(grown.moved(shape.sweep.x, shape.sweep.y));
}

// A polygon's feather is all in its mask, so that takes whole samples too.
Rect mask_bounds(const Shape& shape, const BlurSettings& settings, const Picture& picture) {
  const double reach = std::ceil(settings.feather);
  return PixelBounds(grown_and_swept(shape, settings).grown(reach, reach), picture, 0).bounds;
}

// Enlarging spreads a cell half-way into its neighbours.
Box used_area(const PlacedMask& placed) {
  const Affine to_frame =
      Affine::from_unit_to(placed.area)
          .after(Affine::from_unit_to(Box::of(Rect::of(placed.mask->size()))).inverse());
  return to_frame(Box::of(placed.mask->used()).grown(0.5, 0.5));
}

std::optional<Region> masked_region(const Shape& shape, const BlurSettings& settings,
                                    const Picture& picture, MaskCache& masks) {
  const Rect most = mask_bounds(shape, settings, picture);
  if (most.empty()) return std::nullopt;
  PlacedMask placed = masks.get({shape, settings.margin, settings.feather, !settings.invert, most});
  if (!placed || placed.mask->used().empty()) return std::nullopt;
  const PixelBounds area(placed.area, picture, settings.feather);
  const PixelBounds used(used_area(placed), picture, settings.feather);
  return Region{.shape = Box::of(area.pixels),
                .bounds = area.bounds.within(used.bounds),
                .mask = std::move(placed)};
}

std::optional<Region> plain_region(const Shape& shape, const BlurSettings& settings,
                                   const Picture& picture) {
  const PixelBounds pixel_bounds(grown_and_swept(shape, settings), picture, settings.feather);
  const bool is_round =
      settings.shape == RegionShape::ellipse && !shape.needs_corners && shape.sweep == Point{};
  // The tip of an enormous ellipse would cover next to nothing, so it errs towards covering.
  if (is_round && pixel_bounds.is_absurd && settings.invert) return std::nullopt;
  return Region{Box::of(pixel_bounds.pixels), is_round && !pixel_bounds.is_absurd,
                pixel_bounds.bounds};
}

// The sigma and index of each shape that would change anything.
std::vector<std::pair<double, size_t>> weakest_first(std::span<const Shape> shapes,
                                                     const BlurSettings& settings) {
  std::vector<std::pair<double, size_t>> order;
  order.reserve(shapes.size());
  for (size_t index = 0; index < shapes.size(); ++index) {
    const Box& area = area_of(shapes[index], settings);
    const double sigma = settings.invert ? settings.sigma : settings.sigma_for(area.shorter_side());
    if (!area.empty() && !settings.changes_nothing_at(sigma)) order.emplace_back(sigma, index);
  }
  std::ranges::sort(order);
  return order;
}

}  // namespace

double BlurSettings::sigma_for(double shorter_side) const {
  if (region_strength == 0) return sigma;
  return std::min(kMaxSigma, std::max(sigma, region_strength * shorter_side));
}

void Selection::add(const Shape& shape) {
  if (whole || shapes.size() == kMaxRegions) {
    cover_whole();
  } else {
    shapes.push_back(shape);
  }
}

void Selection::cover_whole() {
  shapes.clear();
  whole = true;
}

bool has_too_many_masks(std::span<const Shape> shapes, const BlurSettings& settings,
                        const Picture& picture) {
  int64_t pixels = 0;
  for (const Shape& shape : shapes) {
    if (is_drawn(shape, settings)) pixels += mask_bounds(shape, settings, picture).area();
  }
  return pixels > kMaxMaskLayers * Rect::of(picture.size).area();
}

Regions regions_for(std::span<const Shape> shapes, const BlurSettings& settings,
                    const Picture& picture, MaskCache& masks) {
  masks.begin_plan();
  Regions regions;
  regions.reserve(shapes.size());
  for (const auto& [sigma, index] : weakest_first(shapes, settings)) {
    const Shape& shape = shapes[index];
    std::optional<Region> region = is_drawn(shape, settings)
                                       ? masked_region(shape, settings, picture, masks)
                                       : plain_region(shape, settings, picture);
    if (!region) continue;
    region->sigma = sigma;
    if (shape.limit)
      region->bounds = region->bounds.within(PixelBounds(*shape.limit, picture, 0).bounds);
    if (!region->bounds.empty()) regions.push_back(std::move(*region));
  }
  return showing_parts(regions, settings.feather, picture.size);
}

}  // namespace clvideo
