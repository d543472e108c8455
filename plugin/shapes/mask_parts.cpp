#include "shapes/mask_parts.hpp"

#include <utility>

#include "shapes/mask_filters.hpp"

namespace clvideo {
namespace {

// Parts in neighbouring tiles count as one, which bounds their number.
constexpr int kPartTiles = 32;

// For each tile, the rectangle round its cells that are at least half as covered as any.
std::vector<Rect> covered_in_tiles(const Mask& mask) {
  const Size size = mask.size();
  const Size tile{divide_up(size.width, kPartTiles), divide_up(size.height, kPartTiles)};
  const int threshold = divide_up<int>(mask.largest(), 2);
  std::vector<Rect> tiles(size_t{kPartTiles} * kPartTiles);
  for (int y = mask.used().y.begin; y < mask.used().y.end; ++y) {
    const uint8_t* row = &mask.cells()[size_t{1} * y * size.width];
    for (int x = mask.used().x.begin; x < mask.used().x.end;) {
      if (row[x++] < threshold) continue;
      const int column = (x - 1) / tile.width;
      const int first = x - 1;
      const int end = std::min(size.width, (column + 1) * tile.width);
      while (x < end && row[x] >= threshold) ++x;
      const Rect run{{first, x}, {y, y + 1}};
      Rect& covered = tiles[y / tile.height * kPartTiles + column];
      covered = covered.empty() ? run : covered.joined(run);
    }
  }
  return tiles;
}

// Empties the tile and all that are connected to it.
Rect take_connected(std::vector<Rect>& tiles, int first) {
  Rect part = std::exchange(tiles[first], {});
  for (std::vector<int> open{first}; !open.empty();) {
    const Rect around = Rect::at({open.back() % kPartTiles, open.back() / kPartTiles}, {1, 1})
                            .grown(1)
                            .within(Rect::of({kPartTiles, kPartTiles}));
    open.pop_back();
    for (int y = around.y.begin; y < around.y.end; ++y) {
      for (int x = around.x.begin; x < around.x.end; ++x) {
        if (tiles[y * kPartTiles + x].empty()) continue;
        part = part.joined(std::exchange(tiles[y * kPartTiles + x], {}));
        open.push_back(y * kPartTiles + x);
      }
    }
  }
  return part;
}

// For each new cell of `to`, the cells of `from` that reach it.
std::vector<Range> sources_of(Range from, Range to, Range wanted) {
  std::vector<Range> windows;
  for (int i = wanted.begin; i < wanted.end; ++i)
    windows.push_back({i - (to.end - from.end) - from.begin, i + 1 - to.begin});
  return windows;
}

Mask cut_out(const Mask& mask, const Rect& area) {
  std::vector<uint8_t> cells;
  cells.reserve(area.area());
  for (int y = area.y.begin; y < area.y.end; ++y) {
    const auto row = mask.cells().subspan(size_t{1} * y * mask.size().width + area.x.begin);
    cells.insert(cells.end(), row.begin(), row.begin() + area.x.size());
  }
  return {area.size(), std::move(cells)};
}

}  // namespace

std::vector<Box> parts_of(const PlacedMask& placed) {
  std::vector<Rect> tiles = covered_in_tiles(*placed.mask);
  std::vector<Box> parts;
  for (int i = 0; i < std::ssize(tiles); ++i) {
    if (!tiles[i].empty()) parts.push_back(placed.from_cells()(Box::of(take_connected(tiles, i))));
  }
  return parts;
}

MaskCanvas::MaskCanvas(const Detection& like)
    : detection_(like), cells_(like.shape.mask.mask->cells().size()) {}

bool MaskCanvas::suits(const Detection& detection) const {
  const PlacedMask& own = detection_.shape.mask;
  const PlacedMask& other = detection.shape.mask;
  return detection.type == detection_.type && other.area == own.area &&
         other.orientation == own.orientation && other.mask->size() == own.mask->size() &&
         other.mask->is_faint() == own.mask->is_faint();
}

void MaskCanvas::draw(const Detection& detection, const Box& part, const Box& reach) {
  detection_.confidence = std::max(detection_.confidence, detection.confidence);
  const Mask& mask = *detection.shape.mask.mask;
  const Affine to_cells = detection.shape.mask.from_cells().inverse();
  const Rect all = Rect::of(mask.size());
  const Rect from = to_cells(part).pixels().within(all);
  if (from.empty()) return;
  const Rect to =
      to_cells(reach).pixels().within(all.grown(std::max(all.x.end, all.y.end))).joined(from);
  const Rect drawn = to.within(all);
  const MaskPtr swept = to == from ? nullptr
                                   : maxima(cut_out(mask, from), sources_of(from.x, to.x, drawn.x),
                                            sources_of(from.y, to.y, drawn.y));
  for (int y = drawn.y.begin; y < drawn.y.end; ++y) {
    const size_t start = size_t{1} * y * all.x.size() + drawn.x.begin;
    const uint8_t* source = swept
                                ? &swept->cells()[size_t{1} * (y - drawn.y.begin) * drawn.x.size()]
                                : &mask.cells()[start];
    std::transform(source, source + drawn.x.size(), &cells_[start], &cells_[start],
                   [](uint8_t a, uint8_t b) { return std::max(a, b); });
  }
}

Detection MaskCanvas::finish() && {
  MaskPtr& mask = detection_.shape.mask.mask;
  // The same mask keeps its plan.
  if (!std::ranges::equal(mask->cells(), cells_))
    mask = std::make_shared<Mask>(mask->size(), std::move(cells_));
  return std::move(detection_);
}

}  // namespace clvideo
