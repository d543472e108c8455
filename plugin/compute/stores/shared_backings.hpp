// Backings in which host and device use the same bytes.
#pragma once

#include <span>

#include "compute/stores/backing.hpp"

namespace clvideo {

// Belongs to the host while the driver has it mapped, and to the device otherwise. It changes
// hands only when the other side asks.
class HandoverBacking : public Backing {
 public:
  HandoverBacking(DevicePtr device, size_t size) : device_(std::move(device)), size_(size) {}

  bool is_on_host() const override { return mapped_ != nullptr; }
  bool is_on_device() const override { return true; }
  bool is_exclusive() const override { return true; }
  void allocate_on_host() override { memory(); }
  Transfer begin_download(Counters& counters) override;
  std::byte* open_on_host(HostAccess /*access*/) override {
    return static_cast<std::byte*>(mapped_);
  }
  Location enqueue_to_device(const cl::CommandQueue& queue, DeviceAccess access,
                             Fence& fence) override;

 protected:
  // Allocates on first use.
  virtual Location memory() = 0;
  virtual void* enqueue_map(const cl::CommandQueue& queue, Fence& fence) = 0;
  virtual void enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) = 0;

  const DevicePtr& device() const { return device_; }
  size_t size() const { return size_; }
  void keep_contents() { blank_ = false; }
  // For destructors.
  void end_mapping() noexcept;

 private:
  DevicePtr device_;
  size_t size_;
  void* mapped_ = nullptr;
  bool blank_ = true;
};

class SvmBacking final : public HandoverBacking {
 public:
  using HandoverBacking::HandoverBacking;
  ~SvmBacking() override;

  bool is_exclusive() const override { return !is_fine_grained(); }

 private:
  bool is_fine_grained() const { return device()->info().svm == Svm::fine; }
  Location memory() override;
  void* enqueue_map(const cl::CommandQueue& queue, Fence& fence) override;
  void enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) override;

  void* data_ = nullptr;
};

// Intel's host memory, which needs no map. Its GPUs have only coarse-grained SVM, so this is how
// they read a frame that the host holds open.
class UsmBacking final : public Backing {
 public:
  UsmBacking(DevicePtr device, size_t size);
  ~UsmBacking() override { device_->host_usm().free(device_->context()(), data_); }

  bool is_on_host() const override { return true; }
  bool is_on_device() const override { return true; }
  std::byte* open_on_host(HostAccess /*access*/) override { return static_cast<std::byte*>(data_); }
  Location enqueue_to_device(const cl::CommandQueue& /*queue*/, DeviceAccess /*access*/,
                             Fence& /*fence*/) override {
    return SvmMemory{data_, true};
  }

 private:
  DevicePtr device_;
  void* data_;
};

// A buffer in host memory: the driver's own, or pixels that an application has handed over.
class MappedBacking final : public HandoverBacking {
 public:
  using HandoverBacking::HandoverBacking;
  MappedBacking(DevicePtr device, std::span<std::byte> host, HostRanges::Claim claim);
  ~MappedBacking() override { end_mapping(); }

  // A map's pointer may not be used until the map has ended, and to rusticl an unmap is a use.
  bool must_arrive_first() const override { return is_on_host(); }

 private:
  Location memory() override;
  void* enqueue_map(const cl::CommandQueue& queue, Fence& fence) override;
  void enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) override;

  HostRanges::Claim claim_;
  cl::Buffer buffer_;
};

// Someone else's host memory, which kernels read where it lies. A driver may keep a copy all the
// same, and a map would write that back, so there is none: pixels only ever go towards the device.
class BorrowedBacking final : public Backing {
 public:
  BorrowedBacking(const DevicePtr& device, std::span<std::byte> host, HostRanges::Claim claim);

  bool is_on_host() const override { return true; }
  bool is_on_device() const override { return !refilled_; }
  std::byte* open_on_host(HostAccess access) override;
  Location enqueue_to_device(const cl::CommandQueue& queue, DeviceAccess access,
                             Fence& fence) override;

 private:
  std::span<std::byte> host_;
  HostRanges::Claim claim_;
  cl::Buffer buffer_;
  bool refilled_ = false;
};

}  // namespace clvideo
