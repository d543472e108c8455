#include "compute/stores/stores.hpp"

#include <limits>

#include "compute/stores/mirrored_stores.hpp"
#include "compute/stores/shared_stores.hpp"

namespace clvideo {
namespace {

// Pinned pages cannot be swapped or moved, so the system keeps most of its memory to itself.
constexpr size_t kMostPinnedInPlace = size_t{2} << 30;

bool kernels_read_host_memory(const Device& device, MemoryPath path) {
  return path == MemoryPath::svm ||
         (path == MemoryPath::buffer && device.info().shares_host_memory());
}

}  // namespace

StorePtr make_store(const DevicePtr& device, MemoryPath path, size_t size,
                    std::shared_ptr<Counters> counters) {
  device->check_allocation(round_up(size, kStoreGranule), "A frame");
  if (path == MemoryPath::svm) return std::make_shared<SvmStore>(device, size);
  if (kernels_read_host_memory(*device, path)) return std::make_shared<MappedStore>(device, size);
  return std::make_shared<MirroredStore>(device, size, std::move(counters));
}

StorePtr share_host_memory(const DevicePtr& device, std::span<std::byte> host, HostAccess access) {
  const DeviceInfo& info = device->info();
  if (!info.shares_host_memory() || host.size() > info.largest_allocation) return nullptr;
  auto claim =
      device->host_ranges().claim(host.data(), host.size(), std::numeric_limits<size_t>::max());
  return claim ? std::make_shared<MappedStore>(device, host, access, std::move(claim)) : nullptr;
}

StorePtr borrow_host_memory(const DevicePtr& device, MemoryPath path, std::span<std::byte> host,
                            HostAccess access, bool seen_before) {
  if (kernels_read_host_memory(*device, path)) {
    // Intel's GPUs copy, silently, unless both hold. A CPU needs only what its vector loads need.
    const bool suits =
        device->info().kind == DeviceKind::cpu
            ? is_aligned(host.data(), 16)
            : is_aligned(host.data(), kSharingAlignment) && host.size() % kStoreGranule == 0;
    return suits ? share_host_memory(device, host, access) : nullptr;
  }
  // A driver may write to the pages that it pins, and read-only ones would fault.
  if (!seen_before || access == HostAccess::read) return nullptr;
  auto claim = device->host_ranges().claim(host.data(), host.size(), kMostPinnedInPlace);
  return claim ? std::make_shared<PinnedInPlaceStore>(device, host, std::move(claim)) : nullptr;
}

}  // namespace clvideo
