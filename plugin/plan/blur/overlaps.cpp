#include "plan/blur/overlaps.hpp"

namespace clvideo {

Overlaps::Overlaps(std::span<const Region> regions)
    : regions_(regions), words_(divide_up<size_t>(regions.size(), 64)), bits_(at(kTables, 0)) {
  for (const Region& region : regions) {
    invariant(region.bounds.x.begin >= 0 && region.bounds.y.begin >= 0 && !region.bounds.empty(),
              "a region lies in its frame");
    while (region.bounds.x.end >> shift_.x >= kCells) ++shift_.x;
    while (region.bounds.y.end >> shift_.y >= kCells) ++shift_.y;
  }
  for (size_t i = 0; i < regions.size(); ++i) {
    const Rect cells = cells_of(regions[i].bounds);
    for (const size_t row : {at(kBeginsX, cells.x.begin), at(kLastsX, cells.x.end),
                             at(kBeginsY, cells.y.begin), at(kLastsY, cells.y.end)})
      bits_[row + i / 64] |= uint64_t{1} << i % 64;
  }
  const size_t rest = (kCells - 1) * words_;
  for (const auto& [begins, lasts] : {std::pair(kBeginsX, kLastsX), {kBeginsY, kLastsY}}) {
    for (size_t i = at(begins, 0); i < at(begins, 0) + rest; ++i) bits_[i + words_] |= bits_[i];
    for (size_t i = at(lasts, 0) + rest; i-- > at(lasts, 0);) bits_[i] |= bits_[i + words_];
  }
}

}  // namespace clvideo
