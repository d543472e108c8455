#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/arguments.h"
#include "tables/tables.hpp"

namespace clvideo {

// Lays out a device buffer: tables, kept from plan to plan, followed by the current plan's
// arguments, and from the far end those that the device makes for it. It counts in 32-bit words,
// and needs no device.
class TablePacker {
 public:
  // Starts a plan. `pack` asks for tables' offsets and returns the arguments; it is called again if
  // the buffer has to start afresh. If the capacity has grown, the buffer is to be replaced by an
  // empty one. Returns where the arguments lie.
  size_t admit(const std::function<std::span<const uint32_t>()>& pack);
  // -1 for no table.
  int offset_of(const Table* table);
  // The tables that the device is to make, each with its offset.
  std::span<const std::pair<const SampledBlocks*, int>> sampled() const { return sampled_; }
  size_t capacity() const { return capacity_; }

  // What the buffer lacks for this plan, and where it goes. Valid until the next one.
  std::span<const uint32_t> fresh_words() const { return fresh_; }
  size_t fresh_offset() const { return fresh_offset_; }

 private:
  size_t capacity_ = 0;
  size_t tables_end_ = 0;
  std::unordered_map<uint64_t, int> offsets_;
  std::vector<std::pair<const SampledBlocks*, int>> sampled_;
  size_t sampled_words_ = 0;
  bool has_reused_ = false;
  size_t fresh_offset_ = 0;
  std::vector<uint32_t> fresh_;
};

}  // namespace clvideo
