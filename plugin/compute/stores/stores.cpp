#include "compute/stores/stores.hpp"

#include <limits>

#include "compute/stores/mirrored_backings.hpp"
#include "compute/stores/shared_backings.hpp"

namespace clvideo {
namespace {

// Pinned pages cannot be swapped or moved, so the system keeps most of its memory to itself.
constexpr size_t kMostPinnedInPlace = size_t{2} << 30;

bool kernels_read_host_memory(const Device& device, MemoryPath path) {
  return path == MemoryPath::svm ||
         (path == MemoryPath::buffer && device.info().shares_host_memory());
}

HostRanges::Claim claim_for_sharing(Device& device, std::span<std::byte> host) {
  const DeviceInfo& info = device.info();
  if (!info.shares_host_memory() || host.size() > info.largest_allocation) return nullptr;
  return device.host_ranges().claim(host.data(), host.size(), std::numeric_limits<size_t>::max());
}

}  // namespace

StorePtr make_store(const DevicePtr& device, MemoryPath path, size_t size,
                    std::shared_ptr<Counters> counters, std::shared_ptr<HostDemand> demand) {
  device->check_allocation(round_up(size, kStoreGranule), "A frame");
  std::unique_ptr<Backing> backing;
  if (path == MemoryPath::svm) {
    backing = std::make_unique<SvmBacking>(device, size);
  } else if (kernels_read_host_memory(*device, path)) {
    backing = std::make_unique<MappedBacking>(device, size);
  } else {
    backing = std::make_unique<MirroredBacking>(device, size, std::move(demand));
  }
  return std::make_shared<Store>(device, size, std::move(backing), std::move(counters));
}

StorePtr make_store_to_keep_mapped(const DevicePtr& device, MemoryPath path, size_t size) {
  const bool helps = path == MemoryPath::svm && device->info().svm == Svm::coarse &&
                     device->info().shares_host_memory() && device->host_usm().allocate != nullptr;
  if (!helps) return nullptr;
  device->check_allocation(round_up(size, kStoreGranule), "A frame");
  return std::make_shared<Store>(device, size, std::make_unique<UsmBacking>(device, size));
}

StorePtr share_host_memory(const DevicePtr& device, std::span<std::byte> host) {
  auto claim = claim_for_sharing(*device, host);
  if (!claim) return nullptr;
  return std::make_shared<Store>(device, host.size(),
                                 std::make_unique<MappedBacking>(device, host, std::move(claim)));
}

StorePtr copy_to_device(const DevicePtr& device, const FrameLayout& layout,
                        const std::byte* pixels) {
  return std::make_shared<Store>(device, layout.size,
                                 std::make_unique<MirroredBacking>(device, layout, pixels));
}

StorePtr borrow_host_memory(const DevicePtr& device, MemoryPath path, std::span<std::byte> host,
                            bool may_pin) {
  std::unique_ptr<Backing> backing;
  if (kernels_read_host_memory(*device, path)) {
    // Intel's GPUs copy, silently, unless both hold. A CPU needs only what its vector loads need.
    const bool suits =
        device->info().kind == DeviceKind::cpu
            ? is_aligned(host.data(), 16)
            : is_aligned(host.data(), kSharingAlignment) && host.size() % kStoreGranule == 0;
    if (auto claim = suits ? claim_for_sharing(*device, host) : nullptr)
      backing = std::make_unique<BorrowedBacking>(*device, host, std::move(claim));
  } else if (may_pin) {
    if (auto claim = device->host_ranges().claim(host.data(), host.size(), kMostPinnedInPlace))
      backing = std::make_unique<PinnedInPlaceBacking>(device, host, std::move(claim));
  }
  return backing ? std::make_shared<Store>(device, host.size(), std::move(backing)) : nullptr;
}

}  // namespace clvideo
