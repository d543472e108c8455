#include "compute/stores/ordering.hpp"

namespace clvideo {

void Ordering::enqueue_barrier(const cl::CommandQueue& queue, bool reads_too,
                               const Fence& next) const {
  std::vector<cl::Event> events;
  const QueuePtr lane = next.lane();
  const auto add = [&](const FencePtr& fence) {
    if (lane && fence->lane() == lane) return;
    if (auto event = fence->pending()) events.push_back(std::move(*event));
  };
  if (!writes_.empty()) add(writes_.back());
  if (reads_too) std::ranges::for_each(reads_, add);
  if (!events.empty()) queue.enqueueBarrierWithWaitList(&events);
}

void Ordering::pass_failures_to(Fence& fence) const {
  if (failed_write_) fence.depend_on(failed_write_);
  for (const FencePtr& write : writes_) fence.depend_on(write);
}

void Ordering::add_read(const FencePtr& fence) {
  std::erase_if(reads_, [](const FencePtr& read) { return read->has_ended(); });
  reads_.push_back(fence);
}

void Ordering::add_transfer(const FencePtr& fence) {
  while (!writes_.empty() && writes_.front()->has_ended()) retire_oldest_write();
  writes_.push_back(fence);
}

void Ordering::add_update(const FencePtr& fence) {
  add_transfer(fence);
  reads_.clear();
}

void Ordering::add_overwrite(const FencePtr& fence) {
  writes_.clear();
  failed_write_.reset();
  add_update(fence);
}

void Ordering::wait_for_content() {
  wait_for_writes();
  if (failed_write_) failed_write_->wait_for_success();
}

void Ordering::wait_for_writes() noexcept {
  while (!writes_.empty()) retire_oldest_write();
}

void Ordering::wait_for_reads() noexcept {
  for (const FencePtr& read : reads_) read->wait();
  reads_.clear();
}

void Ordering::wait_until_idle() noexcept {
  wait_for_writes();
  wait_for_reads();
}

bool Ordering::is_idle() const {
  const auto has_ended = [](const FencePtr& fence) { return fence->has_ended(); };
  return std::ranges::all_of(writes_, has_ended) && std::ranges::all_of(reads_, has_ended);
}

void Ordering::retire_oldest_write() noexcept {
  if (!writes_.front()->wait() && !failed_write_) failed_write_ = writes_.front();
  writes_.pop_front();
}

}  // namespace clvideo
