// Backings for a device with memory of its own, to which the pixels have to travel.
#pragma once

#include <optional>
#include <span>

#include "compute/stores/backing.hpp"
#include "compute/stores/host_demand.hpp"
#include "compute/stores/pinned_memory.hpp"

namespace clvideo {

// A pinned copy and a device copy, each made and brought up to date only when it is needed.
class MirroredBacking final : public Backing {
 public:
  // `demand`, if any, is told when the host opens what the device wrote.
  MirroredBacking(DevicePtr device, size_t size, std::shared_ptr<HostDemand> demand)
      : device_(std::move(device)), size_(size), demand_(std::move(demand)) {}
  // The device's copy starts as `pixels`, and is an image for each plane if kernels can write
  // those.
  MirroredBacking(DevicePtr device, const FrameLayout& layout, const std::byte* pixels);

  bool is_on_host() const override { return host_current_; }
  bool is_on_device() const override { return device_current_; }
  void allocate_on_host() override;
  Transfer begin_download(Counters& counters) override;
  std::byte* open_on_host(HostAccess access) override;
  Location enqueue_to_device(const cl::CommandQueue& queue, DeviceAccess access,
                             Fence& fence) override;

 private:
  std::byte* host_copy();
  void enqueue_upload(const cl::CommandQueue& queue, const std::byte* from, Fence& fence);

  DevicePtr device_;
  size_t size_;
  std::shared_ptr<HostDemand> demand_;
  std::optional<PinnedMemory> pinned_;
  cl::Buffer buffer_;
  PlaneImages images_;
  bool host_current_ = true;
  bool device_current_ = false;
  bool unseen_by_host_ = false;
};

// Someone else's host memory, pinned so that uploads from it need no staging.
class PinnedInPlaceBacking final : public Backing {
 public:
  PinnedInPlaceBacking(const DevicePtr& device, std::span<std::byte> host, HostRanges::Claim claim)
      : claim_(std::move(claim)), pinned_(device, host.size(), host.data()) {}

  bool is_on_host() const override { return true; }
  bool is_on_device() const override { return false; }
  std::byte* open_on_host(HostAccess /*access*/) override { return pinned_.data(); }
  Location enqueue_to_device(const cl::CommandQueue& /*queue*/, DeviceAccess access,
                             Fence& /*fence*/) override {
    invariant(access == DeviceAccess::fetch, "borrowed memory is only fetched");
    return HostMemory{pinned_.data()};
  }

 private:
  HostRanges::Claim claim_;
  PinnedMemory pinned_;
};

}  // namespace clvideo
