#pragma once

#include <span>
#include <vector>

#include "picture/framing.hpp"
#include "tables/tables.hpp"

namespace clvideo {

// A coverage for each cell, from 0 (untouched) to 255 (covered), in rows with no padding.
class Mask final : public Table {
 public:
  Mask(Size size, std::vector<uint8_t> cells);

  Size size() const { return size_; }
  std::span<const uint8_t> cells() const { return cells_; }
  // Outside this, every cell is 0.
  const Rect& used() const { return used_; }
  uint8_t largest() const { return largest_; }
  // As booleans and class numbers are. Such a mask cannot mean that nothing is half covered.
  bool is_faint() const { return largest_ < 128; }
  void append_words(std::vector<uint32_t>& words) const override;

 private:
  Size size_;
  std::vector<uint8_t> cells_;
  Rect used_;
  uint8_t largest_ = 0;
};
using MaskPtr = std::shared_ptr<const Mask>;

// A mask, turned and then stretched over an area of the frame.
struct PlacedMask {
  MaskPtr mask;
  Box area;
  Orientation orientation;

  // From positions among the cells to the frame.
  Affine from_cells() const;
  explicit operator bool() const { return mask != nullptr; }
  bool operator==(const PlacedMask&) const = default;
};

}  // namespace clvideo
