#include "shapes/mask_cache.hpp"

#include <cmath>
#include <utility>

#include "shapes/mask_filters.hpp"
#include "shapes/polygon.hpp"

namespace clvideo {
namespace {

// One axis of a mask. Each new cell takes the largest of a window of the old ones.
struct MaskAxis {
  double begin;
  double length;
  std::vector<Range> windows;
};

// A kernel that sampled cells much finer than pixels would step over thin things.
MaskAxis thinned(double begin, double length, int cells) {
  const int count =
      cells < 2 * length ? cells : std::clamp(static_cast<int>(std::ceil(length)), 1, cells);
  MaskAxis axis{begin, length};
  for (int64_t i = 0; i < count; ++i) {
    axis.windows.push_back({static_cast<int>(i * cells / count),
                            static_cast<int>(divide_up<int64_t>((i + 1) * cells, count))});
  }
  return axis;
}

// Grown by whole cells, and made only as far as `pixels` need it.
MaskAxis widened(double begin, double length, int cells, double margin, double sweep,
                 Range pixels) {
  const double cell = length / cells;
  const auto count = [](double value) {
    return static_cast<int>(std::clamp(std::ceil(value - 1e-9), -1e8, 1e8));
  };
  const int before = count(margin * cells + std::max(-sweep, 0.0) / cell);
  const int after = count(margin * cells + std::max(sweep, 0.0) / cell);
  const Range made = Range{-before, cells + after}.within(
      {count((pixels.begin - begin) / cell) - 2, count((pixels.end - begin) / cell) + 1});
  MaskAxis axis{begin + made.begin * cell, made.size() * cell};
  for (int i = made.begin; i < made.end; ++i) axis.windows.push_back({i - after, i + before + 1});
  return axis;
}

PlacedMask filtered(const Mask& mask, const MaskAxis& x, const MaskAxis& y) {
  if (x.windows.empty() || y.windows.empty()) return {};
  return {maxima(mask, x.windows, y.windows), {x.begin, y.begin, x.length, y.length}};
}

PlacedMask grown_mask(const MaskCache::Request& request) {
  auto [mask, area, orientation] = request.shape.mask;
  // Under a pixel, it could grow to any number of cells.
  area.width = std::max(area.width, 1.0);
  area.height = std::max(area.height, 1.0);
  if (request.hardens) mask = hardened(mask);
  if (orientation != Orientation{}) mask = turned(*mask, orientation);
  if (const Size size = mask->size();
      size.width >= 2 * area.width || size.height >= 2 * area.height) {
    mask = filtered(*mask, thinned(area.x, area.width, size.width),
                    thinned(area.y, area.height, size.height))
               .mask;
  }
  const Point sweep = request.shape.sweep;
  if (request.margin == 0 && sweep == Point{}) return {mask, area};
  return filtered(
      *mask,
      widened(area.x, area.width, mask->size().width, request.margin, sweep.x, request.bounds.x),
      widened(area.y, area.height, mask->size().height, request.margin, sweep.y, request.bounds.y));
}

PlacedMask drawn_polygon(const MaskCache::Request& request) {
  const Shape& shape = request.shape;
  const Point margin{request.margin * shape.box.width, request.margin * shape.box.height};
  return {draw_polygon(shape.polygon, margin, request.bounds), Box::of(request.bounds)};
}

PlacedMask make_mask(const MaskCache::Request& request) {
  PlacedMask made = request.shape.polygon.empty() ? grown_mask(request) : drawn_polygon(request);
  if (made && request.feather > 0) {
    const Size size = made.mask->size();
    made.mask = feathered(*made.mask, {request.feather * size.width / made.area.width,
                                       request.feather * size.height / made.area.height});
  }
  return made;
}

}  // namespace

void MaskCache::begin_plan() {
  last_ = std::exchange(current_, {});
}

PlacedMask MaskCache::get(const Request& request) {
  const std::pair corner(request.bounds.x.begin, request.bounds.y.begin);
  for (auto [entry, end] = last_.equal_range(corner); entry != end; ++entry) {
    if (entry->second.first == request) return current_.insert(*entry)->second.second;
  }
  return current_.emplace(corner, std::pair(request, make_mask(request)))->second.second;
}

}  // namespace clvideo
