#include "compute/stores/pinned_memory.hpp"

#include <utility>

#include "compute/queues/fence.hpp"

namespace clvideo {

PinnedMemory::PinnedMemory(DevicePtr device, size_t size, std::byte* host)
    : device_(std::move(device)),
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

}  // namespace clvideo
