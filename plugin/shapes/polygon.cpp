#include "shapes/polygon.hpp"

#include <cmath>

namespace clvideo {
namespace {

// An edge that runs along the side of a pixel does not touch it, whatever rounding says.
constexpr double kHair = 1e-7;

struct PolygonSide {
  Point top;
  Point bottom;
  int winding;

  double x_at(double y) const {
    return std::lerp(top.x, bottom.x, std::clamp((y - top.y) / (bottom.y - top.y), 0.0, 1.0));
  }
  // Its ends across, between two heights.
  std::pair<double, double> between(double above, double below) const {
    if (top.y == bottom.y) return std::minmax({top.x, bottom.x});
    return std::minmax({x_at(above), x_at(below)});
  }
};

std::vector<PolygonSide> sides_of(std::span<const Point> corners) {
  std::vector<PolygonSide> sides;
  Point from = corners.back();
  for (const Point to : corners) {
    sides.push_back(from.y <= to.y ? PolygonSide{from, to, 1} : PolygonSide{to, from, -1});
    from = to;
  }
  return sides;
}

}  // namespace

// A pixel is touched if its middle row meets the inside, or a side passes through it.
MaskPtr draw_polygon(std::span<const Point> corners, Point margin, const Rect& area) {
  const std::vector<PolygonSide> sides = sides_of(corners);
  std::vector<uint8_t> cells(area.area());
  std::vector<std::pair<double, int>> crossings;
  for (int y = area.y.begin; y < area.y.end; ++y) {
    const auto row = cells.begin() + int64_t{y - area.y.begin} * area.x.size();
    const auto cover = [&](double left, double right) {
      const auto cell = [&](double x) {
        return row + static_cast<int>(std::clamp<double>(x - area.x.begin, 0, area.x.size()));
      };
      const auto first = cell(std::floor(left + kHair));
      std::fill(first, std::max(first, cell(std::ceil(right - kHair))), 255);
    };
    const double above = y - margin.y;
    const double below = y + 1 + margin.y;
    const double middle = y + 0.5;
    crossings.clear();
    for (const PolygonSide& side : sides) {
      if (side.bottom.y <= above + kHair || side.top.y >= below - kHair) continue;
      const auto [left, right] = side.between(above, below);
      cover(left - margin.x, right + margin.x);
      if (side.top.y <= middle && middle < side.bottom.y)
        crossings.emplace_back(side.x_at(middle), side.winding);
    }
    std::ranges::sort(crossings);
    int winding = 0;
    for (size_t i = 0; i + 1 < crossings.size(); ++i) {
      winding += crossings[i].second;
      if (winding != 0) cover(crossings[i].first, crossings[i + 1].first);
    }
  }
  return std::make_shared<Mask>(area.size(), std::move(cells));
}

}  // namespace clvideo
