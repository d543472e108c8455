#include "plan/regions/mask.hpp"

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
  std::vector<uint8_t> columns(size.width);
  std::vector<uint8_t> rows(size.height);
  const uint8_t* cell = cells_.data();
  for (uint8_t& row : rows) {
    uint8_t any = 0;
    for (uint8_t& column : columns) {
      const uint8_t value = *cell++;
      column |= value;
      any |= value;
    }
    row = any;
  }
  used_ = {not_zero(columns), not_zero(rows)};
}

void Mask::append_words(std::vector<uint32_t>& words) const {
  const size_t start = words.size();
  words.resize(start + divide_up(cells_.size(), sizeof(uint32_t)));
  std::memcpy(words.data() + start, cells_.data(), cells_.size());
}

}  // namespace clvideo
