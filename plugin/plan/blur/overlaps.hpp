#pragma once

#include <bit>
#include <span>
#include <vector>

#include "plan/blur/regions.hpp"

namespace clvideo {

// Finds the regions whose bounds meet, 64 at a time. For each column and row of a grid it has a bit
// for each region that begins by there, and one for each that lasts until there.
class Overlaps {
 public:
  // The regions must outlive it.
  explicit Overlaps(std::span<const Region> regions);

  // Whether `test` holds for any later region that meets this one. They are tried in order.
  template <typename Test>
  bool any_after(size_t index, const Test& test) const {
    const Rect& bounds = regions_[index].bounds;
    const Rect cells = cells_of(bounds);
    for (size_t word = index / 64; word < words_; ++word) {
      uint64_t near =
          bits_[at(kBeginsX, cells.x.end) + word] & bits_[at(kLastsX, cells.x.begin) + word] &
          bits_[at(kBeginsY, cells.y.end) + word] & bits_[at(kLastsY, cells.y.begin) + word];
      if (word == index / 64) near &= ~uint64_t{1} << index % 64;
      for (; near != 0; near &= near - 1) {
        const Region& other = regions_[64 * word + std::countr_zero(near)];
        if (other.bounds.meets(bounds) && test(other)) return true;
      }
    }
    return false;
  }

 private:
  static constexpr int kCells = 64;
  enum Table { kBeginsX, kLastsX, kBeginsY, kLastsY, kTables };

  size_t at(Table table, int cell) const { return (size_t{kCells} * table + cell) * words_; }
  // The first and the last that it touches.
  Rect cells_of(const Rect& bounds) const {
    return {{bounds.x.begin >> shift_.x, bounds.x.end >> shift_.x},
            {bounds.y.begin >> shift_.y, bounds.y.end >> shift_.y}};
  }

  std::span<const Region> regions_;
  size_t words_;
  Position shift_;
  std::vector<uint64_t> bits_;
};

}  // namespace clvideo
