#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/arguments.h"
#include "plan/tables.hpp"

namespace clvideo {

// Lays out a device buffer: tables, kept from plan to plan, followed by the current plan's jobs.
// It counts in 32-bit words, and needs no device.
class TablePacker {
 public:
  // Starts a plan. If the capacity has grown, the buffer is to be replaced by an empty one.
  void admit(std::span<const Table* const> tables, size_t jobs);
  size_t capacity() const { return capacity_; }
  // -1 for no table.
  int offset_of(const Table* table) const {
    return table != nullptr ? offsets_.at(table->id()) : -1;
  }
  unsigned append_job(const JobArguments& job);

  // What the buffer lacks for this plan, and where it goes. Valid until the next one.
  std::span<const uint32_t> fresh_words() const { return fresh_; }
  size_t fresh_offset() const { return fresh_offset_; }

 private:
  void start_afresh();
  void append_missing(std::span<const Table* const> tables);

  size_t capacity_ = 0;
  size_t tables_end_ = 0;
  std::unordered_map<uint64_t, int> offsets_;
  size_t fresh_offset_ = 0;
  std::vector<uint32_t> fresh_;
};

}  // namespace clvideo
