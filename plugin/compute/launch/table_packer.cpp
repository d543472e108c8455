#include "compute/launch/table_packer.hpp"

#include <array>
#include <bit>

#include "plan/error.hpp"

namespace clvideo {
namespace {

constexpr size_t kJobWords = sizeof(JobArguments) / sizeof(uint32_t);
constexpr size_t kFirstCapacity = size_t{1} << 18;
// Up to here a full buffer doubles; from here on it starts afresh.
constexpr size_t kAmpleCapacity = size_t{1} << 21;
// Kernels read tables as float4.
constexpr size_t kTableAlignment = 4;

}  // namespace

void TablePacker::admit(std::span<const Table* const> tables, size_t jobs) {
  // Tables that a plan has no use for at all, as after a caps change, would only pile up.
  const auto is_known = [&](const Table* table) { return offsets_.contains(table->id()); };
  if (std::ranges::none_of(tables, is_known)) start_afresh();
  append_missing(tables);
  if (tables_end_ + jobs * kJobWords <= capacity_) return;
  if (fresh_offset_ > 0) {
    start_afresh();
    append_missing(tables);
  }
  const size_t doubled = std::clamp(2 * capacity_, kFirstCapacity, kAmpleCapacity);
  capacity_ = std::bit_ceil(std::max({tables_end_ + jobs * kJobWords, doubled, capacity_}));
}

void TablePacker::start_afresh() {
  offsets_.clear();
  tables_end_ = 0;
}

void TablePacker::append_missing(std::span<const Table* const> tables) {
  fresh_offset_ = tables_end_;
  fresh_.clear();
  for (const Table* table : tables) {
    if (!offsets_.try_emplace(table->id(), tables_end_).second) continue;
    table->append_words(fresh_);
    fresh_.resize(round_up(fresh_.size(), kTableAlignment));
    tables_end_ = fresh_offset_ + fresh_.size();
  }
}

unsigned TablePacker::append_job(const JobArguments& job) {
  const size_t offset = fresh_offset_ + fresh_.size();
  invariant(offset + kJobWords <= capacity_, "every job was admitted");
  const auto words = std::bit_cast<std::array<uint32_t, kJobWords>>(job);
  fresh_.insert(fresh_.end(), words.begin(), words.end());
  return static_cast<unsigned>(offset);
}

}  // namespace clvideo
