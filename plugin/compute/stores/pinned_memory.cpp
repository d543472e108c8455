#include "compute/stores/pinned_memory.hpp"

#include <algorithm>
#include <utility>

#include "compute/fence.hpp"

namespace clvideo {

PinnedMemory::PinnedMemory(DevicePtr device, size_t size, std::byte* host)
    : device_(std::move(device)),
      size_(size),
      buffer_(device_->context(),
              host == nullptr ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY,
              size, host) {
  // Mapping pins it. A map for reading lets the driver write nothing new to the caller's memory.
  const cl_map_flags flags = host == nullptr ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
  run_now(device_, [&](auto& queue, Fence& fence) {
    data_ = static_cast<std::byte*>(
        queue.enqueueMapBuffer(buffer_, CL_FALSE, flags, 0, size, nullptr, fence.next_event()));
  });
}

PinnedMemory::~PinnedMemory() {
  try {
    run_now(device_, [&](auto& queue, Fence& fence) {
      queue.enqueueUnmapMemObject(buffer_, data_, nullptr, fence.next_event());
    });
  } catch (...) {
    return;  // Releasing the buffer ends its mapping too.
  }
}

ExchangeableBlock::ExchangeableBlock(const DevicePtr& device, size_t size)
    : exchange_(device->block_exchange()),
      size_(size),
      block_(std::make_unique<PinnedMemory>(device, size)),
      data_(block_->data()) {}

std::byte* ExchangeableBlock::data() noexcept {
  if (std::byte* held = data_) return held;
  const std::lock_guard lock(exchange_.mutex_);
  if (!block_) {
    auto& blocks = exchange_.blocks_;
    const auto latest =
        std::ranges::find(blocks.rbegin(), blocks.rend(), size_, &PinnedMemory::size);
    block_ = std::move(*latest);
    blocks.erase(std::prev(latest.base()));
    data_ = block_->data();
  }
  return data_;
}

void ExchangeableBlock::hand_in() {
  const std::lock_guard lock(exchange_.mutex_);
  if (block_) exchange_.blocks_.push_back(std::move(block_));
  data_ = nullptr;
}

}  // namespace clvideo
