#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "compute/fence.hpp"
#include "plan/plan.hpp"

namespace clvideo {

// Tables on the device, kept from plan to plan, followed by the current plan's jobs.
class TableBuffer {
 public:
  // Finds room for every table of the plan. No earlier command may still be using the buffer.
  void admit(const Device& device, const Plan& plan);
  // In words, or -1 for no table.
  int offset_of(const TablePtr& table) const { return table ? offsets_.at(table->id) : -1; }
  unsigned append_job(const JobArguments& job);
  void enqueue_upload(const cl::CommandQueue& queue, Fence& fence);

  const cl::Buffer& buffer() const { return buffer_; }

 private:
  // Returns the words that the plan's jobs will take.
  size_t append_new_tables(const Plan& plan);

  cl::Buffer buffer_;
  size_t capacity_ = 0;
  size_t tables_end_ = 0;
  std::unordered_map<uint64_t, int> offsets_;
  size_t fresh_begin_ = 0;
  bool reuses_tables_ = false;
  std::vector<uint32_t> fresh_;
};

}  // namespace clvideo
