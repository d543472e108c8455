#include "shapes/mask_filters.hpp"

#include <cmath>
#include <limits>

namespace clvideo {
namespace {

// The result is transposed, so doing it twice filters both axes.
std::vector<uint8_t> row_maxima(std::span<const uint8_t> cells, int width,
                                std::span<const Range> windows) {
  const size_t height = cells.size() / width;
  std::vector<uint8_t> result(windows.size() * height);
  // Columns that may yet be a window's largest. Their cells fall from `head` to `tail`.
  std::vector<int> candidates(width);
  for (size_t y = 0; y < height; ++y) {
    const std::span<const uint8_t> row = cells.subspan(y * width, width);
    int next = 0;
    int head = 0;
    int tail = 0;
    for (size_t x = 0; x < windows.size(); ++x) {
      for (; next < std::min(windows[x].end, width); ++next) {
        while (tail > head && row[candidates[tail - 1]] <= row[next]) --tail;
        candidates[tail++] = next;
      }
      while (head < tail && candidates[head] < windows[x].begin) ++head;
      result[x * height + y] = head < tail ? row[candidates[head]] : 0;
    }
  }
  return result;
}

// How many rows each cell lies from the nearest of its column that is half covered.
std::vector<uint32_t> rows_to_cover(const Mask& mask) {
  constexpr uint32_t none = 1 << 30;
  const size_t width = mask.size().width;
  const std::span<const uint8_t> cells = mask.cells();
  std::vector<uint32_t> rows(cells.size());
  for (size_t i = 0; i < cells.size(); ++i)
    rows[i] = cells[i] >= 128 ? 0 : i < width ? none : rows[i - width] + 1;
  for (size_t i = cells.size() - width; i-- > 0;) rows[i] = std::min(rows[i], rows[i + width] + 1);
  return rows;
}

// The lowest of parabolas of one steepness. They are added, and then read, from left to right.
class Envelope {
 public:
  explicit Envelope(double reach) : reach_(reach) {}

  void clear() {
    parabolas_.clear();
    lowest_ = 0;
  }

  void add(double x, double height) {
    double from = std::numeric_limits<double>::lowest();
    for (; !parabolas_.empty(); parabolas_.pop_back()) {
      const Parabola& last = parabolas_.back();
      from = ((height - last.height) * reach_ * reach_ / (x - last.x) + x + last.x) / 2;
      if (from > last.from) break;
    }
    parabolas_.push_back({x, height, from});
  }

  double at(double x) {
    if (parabolas_.empty()) return 1;
    while (lowest_ + 1 < parabolas_.size() && parabolas_[lowest_ + 1].from <= x) ++lowest_;
    const double across = (x - parabolas_[lowest_].x) / reach_;
    return parabolas_[lowest_].height + across * across;
  }

 private:
  struct Parabola {
    double x;
    double height;
    double from;  // where it becomes the lowest
  };

  double reach_;
  std::vector<Parabola> parabolas_;
  size_t lowest_ = 0;
};

}  // namespace

MaskPtr hardened(const MaskPtr& mask) {
  const uint8_t least = mask->is_faint() ? 1 : 230;
  std::vector<uint8_t> cells(mask->cells().begin(), mask->cells().end());
  for (uint8_t& cell : cells) cell = cell >= least ? 255 : cell;
  if (std::ranges::equal(cells, mask->cells())) return mask;
  return std::make_shared<Mask>(mask->size(), std::move(cells));
}

MaskPtr turned(const Mask& mask, Orientation orientation) {
  const Size from = mask.size();
  const Size size = orientation.transposed ? Size{from.height, from.width} : from;
  std::vector<uint8_t> cells;
  cells.reserve(mask.cells().size());
  for (int y = 0; y < size.height; ++y) {
    const size_t row = orientation.flip_y ? size.height - 1 - y : y;
    for (int x = 0; x < size.width; ++x) {
      const size_t column = orientation.flip_x ? size.width - 1 - x : x;
      cells.push_back(mask.cells()[orientation.transposed ? column * from.width + row
                                                          : row * from.width + column]);
    }
  }
  return std::make_shared<Mask>(size, std::move(cells));
}

MaskPtr maxima(const Mask& mask, std::span<const Range> columns, std::span<const Range> rows) {
  return std::make_shared<Mask>(
      Size{static_cast<int>(columns.size()), static_cast<int>(rows.size())},
      row_maxima(row_maxima(mask.cells(), mask.size().width, columns), mask.size().height, rows));
}

// Distances are squared, count in reaches, and run from a cell's middle to another's edge.
MaskPtr feathered(const Mask& mask, Point reach) {
  const int width = mask.size().width;
  const std::vector<uint32_t> rows = rows_to_cover(mask);
  std::vector<uint8_t> cells(mask.cells().begin(), mask.cells().end());
  std::vector<double> down(width);
  Envelope envelope(reach.x);
  for (size_t row = 0; row < cells.size(); row += width) {
    for (int x = 0; x < width; ++x) {
      const double distance = std::clamp((rows[row + x] - 0.5) / reach.y, 0.0, 1.0);
      down[x] = distance * distance;
    }
    envelope.clear();
    for (int edge = 1; edge < width; ++edge) {
      const double nearer = std::min(down[edge - 1], down[edge]);
      if (nearer < 1) envelope.add(edge, nearer);
    }
    for (int x = 0; x < width; ++x) {
      const double squared = std::min(down[x], envelope.at(x + 0.5));
      if (squared >= 1) continue;
      const auto soft = static_cast<uint8_t>(255.5 - 255 * std::sqrt(squared));
      cells[row + x] = std::max(cells[row + x], soft);
    }
  }
  return std::make_shared<Mask>(mask.size(), std::move(cells));
}

}  // namespace clvideo
