#include "compute/launch/table_packer.hpp"

#include <bit>

namespace clvideo {
namespace {

constexpr size_t kFirstCapacity = size_t{1} << 18;
// Up to here a full buffer doubles; from here on it starts afresh.
constexpr size_t kAmpleCapacity = size_t{1} << 21;
// Kernels read tables as float4.
constexpr size_t kTableAlignment = 4;

}  // namespace

size_t TablePacker::admit(const std::function<std::span<const uint32_t>()>& pack) {
  std::span<const uint32_t> arguments;
  const auto words_needed = [&] {
    fresh_offset_ = tables_end_;
    fresh_.clear();
    sampled_.clear();
    sampled_words_ = 0;
    arguments = pack();
    return tables_end_ + arguments.size() + sampled_words_;
  };
  has_reused_ = false;
  capacity_ = std::max(capacity_, kFirstCapacity);
  if (words_needed() > capacity_) {
    // Tables that serve one plan each are not worth more room.
    if (has_reused_) capacity_ = std::max(capacity_, std::min(2 * capacity_, kAmpleCapacity));
    for (size_t packed_for = 0; packed_for != capacity_;) {
      packed_for = capacity_;
      offsets_.clear();
      tables_end_ = 0;
      capacity_ = std::max(capacity_, std::bit_ceil(words_needed()));
    }
  }
  fresh_.insert(fresh_.end(), arguments.begin(), arguments.end());
  return tables_end_;
}

int TablePacker::offset_of(const Table* table) {
  if (table == nullptr) return -1;
  if (const SampledBlocks* sampled = table->sampled()) {
    for (const auto& [known, offset] : sampled_) {
      if (known == sampled) return offset;
    }
    sampled_words_ += sampled->words();
    return sampled_.emplace_back(sampled, static_cast<int>(capacity_ - sampled_words_)).second;
  }
  const auto [entry, is_new] = offsets_.try_emplace(table->id(), tables_end_);
  if (is_new) {
    table->append_words(fresh_);
    fresh_.resize(round_up(fresh_.size(), kTableAlignment));
    tables_end_ = fresh_offset_ + fresh_.size();
  }
  has_reused_ = has_reused_ || static_cast<size_t>(entry->second) < fresh_offset_;
  return entry->second;
}

}  // namespace clvideo
