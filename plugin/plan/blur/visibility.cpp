#include "plan/blur/visibility.hpp"

#include <bit>
#include <cmath>
#include <utility>

#include "plan/blur/overlaps.hpp"

namespace clvideo {
namespace {

constexpr int kTilesAcross = 64;   // a bit for each
constexpr int kTileAlignment = 8;  // whole samples of every format and field
constexpr size_t kMostParts = 16;
// A quarter of a 16-bit code.
constexpr double kUnseen = 1.0 / (1 << 18);

// As kernels/coverage.cl has it, at the tile's farthest corner.
double least_coverage(const Region& region, double feather, const Rect& tile) {
  const auto farthest = [](Range range, double middle) {
    return std::max(std::abs(range.begin - middle), std::abs(range.end - middle));
  };
  const Point radius{region.shape.width / 2, region.shape.height / 2};
  const Point offset{farthest(tile.x, region.shape.x + radius.x),
                     farthest(tile.y, region.shape.y + radius.y)};
  const auto length = [](double x, double y) { return std::sqrt(x * x + y * y); };
  const double outside =
      region.ellipse
          ? length(offset.x, offset.y) * (1 - 1 / length(offset.x / radius.x, offset.y / radius.y))
          : length(std::max(offset.x - radius.x, 0.0), std::max(offset.y - radius.y, 0.0));
  return outside <= 0 ? 1 : outside < feather ? 1 - outside / feather : 0;
}

// For each tile of the frame, the most that can show through the regions seen so far.
class Tiles {
 public:
  explicit Tiles(Size frame)
      : frame_(Rect::of(frame)),
        tile_{round_up(divide_up(frame.width, kTilesAcross), kTileAlignment),
              round_up(divide_up(frame.height, kTilesAcross), kTileAlignment)},
        showing_(size_t{kTilesAcross} * kTilesAcross, 1) {
    open_.fill(~uint64_t{0});
  }

  // The parts of `bounds` in open tiles, or all of it if they are many.
  std::vector<Rect> open_parts(const Rect& bounds) const {
    std::vector<Rect> parts;
    const Rect tiles = tiles_of(bounds);
    for (int row = tiles.y.begin; row < tiles.y.end; ++row) {
      for (uint64_t open = open_in(row, tiles.x); open != 0;) {
        const int first = std::countr_zero(open);
        const int end = first + std::countr_one(open >> first);
        open &= ~bits_of({first, end});
        const Rect run = area_of({{first, end}, {row, row + 1}}).within(bounds);
        const auto above = std::ranges::find_if(
            parts, [&](const Rect& part) { return part.x == run.x && part.y.end == run.y.begin; });
        if (above != parts.end()) {
          above->y.end = run.y.end;
        } else if (parts.size() < kMostParts) {
          parts.push_back(run);
        } else {
          return {bounds};
        }
      }
    }
    return parts;
  }

  void lay(const Region& region, double feather) {
    if (region.mask) return;
    const Rect tiles = tiles_of(region.bounds);
    for (int row = tiles.y.begin; row < tiles.y.end; ++row) {
      for (uint64_t open = open_in(row, tiles.x); open != 0; open &= open - 1) {
        const int column = std::countr_zero(open);
        const Rect tile = area_of({{column, column + 1}, {row, row + 1}});
        if (!region.bounds.contains(tile.within(frame_))) continue;
        double& showing = showing_[row * kTilesAcross + column];
        showing *= region.ellipse || feather > 0 ? 1 - least_coverage(region, feather, tile) : 0;
        if (showing < kUnseen) open_.at(row) ^= uint64_t{1} << column;
      }
    }
  }

 private:
  static uint64_t bits_of(Range columns) {
    return ~uint64_t{0} >> (kTilesAcross - columns.size()) << columns.begin;
  }
  uint64_t open_in(int row, Range columns) const { return open_.at(row) & bits_of(columns); }
  Rect tiles_of(const Rect& area) const {
    return {{area.x.begin / tile_.width, divide_up(area.x.end, tile_.width)},
            {area.y.begin / tile_.height, divide_up(area.y.end, tile_.height)}};
  }
  Rect area_of(const Rect& tiles) const {
    return {{tiles.x.begin * tile_.width, tiles.x.end * tile_.width},
            {tiles.y.begin * tile_.height, tiles.y.end * tile_.height}};
  }

  Rect frame_;
  Size tile_;
  std::vector<double> showing_;
  std::array<uint64_t, kTilesAcross> open_{};
};

// Held boxes of a still object repeat, and a runaway detector can stack thousands.
Regions without_repeats(std::span<const Region> regions, double feather) {
  const auto hides = [&](const Region& upper, const Region& lower) {
    if (!upper.bounds.contains(lower.bounds)) return false;
    return (feather == 0 && upper.is_rectangle()) ||
           (upper.shape == lower.shape && upper.ellipse == lower.ellipse &&
            upper.mask == lower.mask);
  };
  Regions kept;
  kept.reserve(regions.size());
  const Overlaps overlaps(regions);
  for (size_t i = 0; i < regions.size(); ++i) {
    if (!overlaps.any_after(i, [&](const Region& upper) { return hides(upper, regions[i]); }))
      kept.push_back(regions[i]);
  }
  return kept;
}

// Each cut leaves up to three more.
struct Parts {
  std::array<Rect, 4 * kMostParts> all;
  size_t count = 0;

  void cut_out(const Rect& hole) {
    for (size_t i = count; i-- > 0;) {
      if (!all.at(i).meets(hole)) continue;
      const Rect part = std::exchange(all.at(i), all.at(--count));
      for (const Rect& side : part.around(part.within(hole))) {
        all.at(count) = side;
        count += side.empty() ? 0 : 1;
      }
    }
  }
};

}  // namespace

std::optional<Regions> disjoint_parts(std::span<const Region> regions) {
  Regions disjoint;
  disjoint.reserve(2 * regions.size());
  Parts parts;
  const Overlaps overlaps(regions);
  for (size_t i = 0; i < regions.size(); ++i) {
    parts.all[0] = regions[i].bounds;
    parts.count = 1;
    const auto leaves_too_many = [&](const Region& upper) {
      parts.cut_out(upper.bounds);
      return parts.count > kMostParts;
    };
    if (overlaps.any_after(i, leaves_too_many)) return std::nullopt;
    for (const Rect& part : std::span(parts.all).first(parts.count))
      disjoint.emplace_back(regions[i]).bounds = part;
  }
  return disjoint;
}

Regions showing_parts(std::span<const Region> regions, double feather, Size frame) {
  Regions distinct = without_repeats(regions, feather);
  int64_t area = 0;
  for (const Region& region : distinct) area += region.bounds.area();
  if (area <= 2 * Rect::of(frame).area()) return distinct;

  Tiles tiles(frame);
  Regions parts;
  for (auto region = distinct.rbegin(); region != distinct.rend(); ++region) {
    for (const Rect& bounds : tiles.open_parts(region->bounds))
      parts.emplace_back(*region).bounds = bounds;
    tiles.lay(*region, feather);
  }
  std::ranges::reverse(parts);
  return parts;
}

}  // namespace clvideo
