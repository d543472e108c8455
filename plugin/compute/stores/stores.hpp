// Which kind of store suits a device and its memory path.
#pragma once

#include <span>

#include "compute/stores/host_demand.hpp"
#include "compute/stores/store.hpp"

namespace clvideo {

inline bool is_aligned(const std::byte* data, size_t alignment) {
  return reinterpret_cast<uintptr_t>(data) % alignment == 0;
}

// Its memory is allocated on first use.
StorePtr make_store(const DevicePtr& device, MemoryPath path, size_t size,
                    std::shared_ptr<Counters> counters,
                    std::shared_ptr<HostDemand> demand = nullptr);

// For frames that the host fills and then keeps mapped. Null if make_store()'s is as good as any.
StorePtr make_store_to_keep_mapped(const DevicePtr& device, MemoryPath path, size_t size);

// A store over the caller's memory that kernels use in place, or null where that cannot be.
StorePtr share_host_memory(const DevicePtr& device, std::span<std::byte> host);
// A store that starts as a copy of `pixels` on the device.
StorePtr copy_to_device(const DevicePtr& device, const FrameLayout& layout,
                        const std::byte* pixels);

struct Borrowed {
  StorePtr store;
  bool is_refused = false;  // by the driver, which need not be asked again
};
// A store that spares frames in the caller's memory a staging copy, if any. Kernels only read it.
// Pinning costs several copies and may write to the pages, so it is done only if `may_pin`.
Borrowed borrow_host_memory(const DevicePtr& device, MemoryPath path, std::span<std::byte> host,
                            bool may_pin);

}  // namespace clvideo
