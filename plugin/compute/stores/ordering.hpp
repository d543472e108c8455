#pragma once

#include <deque>
#include <vector>

#include "compute/queues/fence.hpp"

namespace clvideo {

// The commands that have yet to end on one block of memory, and whether its content can be trusted.
// It holds fences side by side and lets go of those that end, so no history piles up.
// Not thread-safe.
class Ordering {
 public:
  // Makes `queue`, and so `next`, wait for the last write, and for reads too if asked.
  void enqueue_barrier(const cl::CommandQueue& queue, bool reads_too, const Fence& next) const;
  QueuePtr writing_queue() const { return writes_.empty() ? nullptr : writes_.back()->lane(); }
  // Makes `fence` fail if a write of the content does.
  void pass_failures_to(Fence& fence) const;

  // Each takes commands that were enqueued after a barrier, and flushed.
  void add_read(const FencePtr& fence);
  // Moves the content between host and device, while reads may go on.
  void add_transfer(const FencePtr& fence);
  void add_update(const FencePtr& fence);
  void add_overwrite(const FencePtr& fence);

  // Throws if a write failed, and goes on doing so until an overwrite.
  void wait_for_content();
  void wait_for_writes() noexcept;
  void wait_for_reads() noexcept;
  void wait_until_idle() noexcept;
  bool is_idle() const;

 private:
  void retire_oldest_write() noexcept;

  std::deque<FencePtr> writes_;  // oldest first; each comes after the one before
  FencePtr failed_write_;
  std::vector<FencePtr> reads_;
};

}  // namespace clvideo
