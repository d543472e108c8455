// Stores for a device with memory of its own, to which the pixels have to travel.
#pragma once

#include "compute/stores/store.hpp"

namespace clvideo {

// Host memory that the bus can reach at full speed: a host buffer that stays mapped.
class PinnedMemory {
 public:
  // Pins `host` where it lies or, given none, allocates.
  PinnedMemory(DevicePtr device, size_t size, std::byte* host = nullptr);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  std::byte* data() const { return data_; }

 private:
  DevicePtr device_;
  cl::Buffer buffer_;
  std::byte* data_ = nullptr;
};

// A pinned copy and a device copy, each made and brought up to date only when it is needed.
class MirroredStore final : public Store {
 public:
  MirroredStore(DevicePtr device, size_t size, std::shared_ptr<Counters> counters)
      : Store(std::move(device), size), counters_(std::move(counters)) {}
  // The device's copy starts as `pixels`, and is an image for each plane if it can be.
  MirroredStore(DevicePtr device, const FrameLayout& layout, const std::byte* pixels);
  ~MirroredStore() override { wait_until_idle(); }

 private:
  std::byte* to_host(HostAccess access) override;
  Location to_device(const cl::CommandQueue& queue, DeviceAccess access, Fence& fence) override;
  void start_download(const cl::CommandQueue& queue, Fence& fence, Counters& counters) override;
  bool device_is_current() const override { return device_current_; }

  std::byte* host_copy();
  void enqueue_upload(const cl::CommandQueue& queue, const std::byte* from, Fence& fence);

  std::shared_ptr<Counters> counters_;
  std::optional<PinnedMemory> pinned_;
  cl::Buffer buffer_;
  PlaneImages images_;
  bool host_current_ = true;
  bool device_current_ = false;
};

// Someone else's host memory, pinned so that uploads from it need no staging.
class PinnedInPlaceStore final : public Store {
 public:
  PinnedInPlaceStore(const DevicePtr& device, std::span<std::byte> host, HostRanges::Claim claim)
      : Store(device, host.size()),
        claim_(std::move(claim)),
        pinned_(device, host.size(), host.data()) {}
  ~PinnedInPlaceStore() override { wait_until_idle(); }

 private:
  std::byte* to_host(HostAccess /*access*/) override { return pinned_.data(); }
  Location to_device(const cl::CommandQueue& /*queue*/, DeviceAccess /*access*/,
                     Fence& /*fence*/) override {
    return HostMemory{pinned_.data()};
  }
  bool device_is_current() const override { return false; }

  HostRanges::Claim claim_;
  PinnedMemory pinned_;
};

}  // namespace clvideo
