#include "shapes/mask.hpp"

#include <cstring>

namespace clvideo {
namespace {

Range not_zero(std::span<const uint8_t> values) {
  const auto is_set = [](uint8_t value) { return value != 0; };
  return {static_cast<int>(std::ranges::find_if(values, is_set) - values.begin()),
          static_cast<int>(values.rend() - std::find_if(values.rbegin(), values.rend(), is_set))};
}

}  // namespace

Mask::Mask(Size size, std::vector<uint8_t> cells) : size_(size), cells_(std::move(cells)) {
  invariant(!cells_.empty() && std::ssize(cells_) == Rect::of(size).area(), "a mask is whole");
  const std::vector<uint8_t> zeros(size.width);
  const auto is_blank = [&](std::span<const uint8_t> part) {
    return std::memcmp(part.data(), zeros.data(), part.size()) == 0;
  };
  for (int y = 0; y < size.height; ++y) {
    const auto row = std::span(cells_).subspan(size_t{1} * y * size.width, size.width);
    if (is_blank(row)) continue;
    if (used_.empty()) used_ = {not_zero(row), {y, y}};
    if (const auto left = row.first(used_.x.begin); !is_blank(left))
      used_.x.begin = not_zero(left).begin;
    if (const auto right = row.subspan(used_.x.end); !is_blank(right))
      used_.x.end += not_zero(right).end;
    used_.y.end = y + 1;
    if (largest_ < 255) largest_ = std::max(largest_, std::ranges::max(row));
  }
}

Affine PlacedMask::from_cells() const {
  const Affine turn = orientation.about_origin();
  const Affine to_unit = Affine::from_unit_to(turn(Box::of(Rect::of(mask->size())))).inverse();
  return Affine::from_unit_to(area).after(to_unit).after(turn);
}

void Mask::append_words(std::vector<uint32_t>& words) const {
  const size_t start = words.size();
  words.resize(start + divide_up(cells_.size(), sizeof(uint32_t)));
  std::memcpy(words.data() + start, cells_.data(), cells_.size());
}

}  // namespace clvideo
