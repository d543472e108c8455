// Stores in which host and device use the same bytes.
#pragma once

#include "compute/stores/store.hpp"

namespace clvideo {

// Belongs to the host while the driver has it mapped, and to the device otherwise. It changes
// hands only when the other side asks.
class HandoverStore : public Store {
 public:
  using Store::Store;

 protected:
  std::byte* to_host(HostAccess access) override;
  Location to_device(const cl::CommandQueue& queue, DeviceAccess access, Fence& fence) override;
  void start_download(const cl::CommandQueue& queue, Fence& fence, Counters& counters) override;
  bool excludes_device_while_mapped() const override { return true; }

  // Allocates on first use.
  virtual Location memory() = 0;
  virtual void* enqueue_map(const cl::CommandQueue& queue, Fence& fence) = 0;
  virtual void enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) = 0;

  void keep_contents() { blank_ = false; }
  // For destructors: waits, then ends the driver's mapping.
  void retire() noexcept;

 private:
  void* mapped_ = nullptr;
  bool blank_ = true;
};

class SvmStore final : public HandoverStore {
 public:
  using HandoverStore::HandoverStore;
  ~SvmStore() override;

 private:
  bool is_fine_grained() const { return device()->info().svm == Svm::fine; }
  bool excludes_device_while_mapped() const override { return !is_fine_grained(); }
  Location memory() override;
  void* enqueue_map(const cl::CommandQueue& queue, Fence& fence) override;
  void enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) override;

  void* data_ = nullptr;
};

// A buffer in host memory: the driver's own, or the caller's.
class MappedStore final : public HandoverStore {
 public:
  using HandoverStore::HandoverStore;
  MappedStore(DevicePtr device, std::span<std::byte> host, HostAccess host_access,
              HostRanges::Claim claim);
  ~MappedStore() override;

 private:
  Location memory() override;
  void* enqueue_map(const cl::CommandQueue& queue, Fence& fence) override;
  void enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) override;

  HostRanges::Claim claim_;
  cl::Buffer buffer_;
  cl_map_flags map_flags_ = CL_MAP_READ | CL_MAP_WRITE;
};

}  // namespace clvideo
