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

bool is_whole_lines(std::span<std::byte> host) {
  return is_aligned(host.data(), kStoreGranule) && host.size() % kStoreGranule == 0;
}

// Otherwise a GPU's driver copies, silently. A CPU needs only what its vector loads need.
bool suits_sharing(const DeviceInfo& device, std::span<std::byte> host) {
  if (device.kind == DeviceKind::cpu) return is_aligned(host.data(), 16);
  return is_whole_lines(host) &&
         (device.quirks.takes_whole_lines || is_aligned(host.data(), kSharingAlignment));
}

// Drivers cannot pin all pages, such as a device's or read-only ones, and each has its own code for
// that. A driver that has really failed says so again when the frame is copied instead.
template <typename HostBacking>
Borrowed store_over(const DevicePtr& device, std::span<std::byte> host, HostRanges::Claim claim) {
  if (!claim) return {};
  try {
    return {std::make_shared<Store>(device, host.size(),
                                    std::make_unique<HostBacking>(device, host, std::move(claim)))};
  } catch (const cl::Error&) {
    return {.is_refused = true};
  }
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
  return store_over<MappedBacking>(device, host, claim_for_sharing(*device, host)).store;
}

StorePtr copy_to_device(const DevicePtr& device, const FrameLayout& layout,
                        const std::byte* pixels) {
  return std::make_shared<Store>(device, layout.size,
                                 std::make_unique<MirroredBacking>(device, layout, pixels));
}

Borrowed borrow_host_memory(const DevicePtr& device, MemoryPath path, std::span<std::byte> host,
                            bool may_pin) {
  const DeviceInfo& info = device->info();
  if (kernels_read_host_memory(*device, path)) {
    auto claim = suits_sharing(info, host) ? claim_for_sharing(*device, host) : nullptr;
    return store_over<BorrowedBacking>(device, host, std::move(claim));
  }
  if (!may_pin || (info.quirks.takes_whole_lines && !is_whole_lines(host))) return {};
  auto claim = device->host_ranges().claim(host.data(), host.size(), kMostPinnedInPlace);
  return store_over<PinnedInPlaceBacking>(device, host, std::move(claim));
}

}  // namespace clvideo
