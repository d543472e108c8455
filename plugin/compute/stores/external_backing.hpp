#pragma once

#include "compute/stores/backing.hpp"

namespace clvideo {

// Device memory that another API owns. The host reaches it only through that API.
class ExternalBacking final : public Backing {
 public:
  // The descriptor stays the caller's. `size` is the whole allocation's. Throws if the driver
  // refuses.
  ExternalBacking(DevicePtr device, int descriptor, size_t size);

  bool is_on_host() const override { return false; }
  bool is_on_device() const override { return true; }
  std::byte* open_on_host(HostAccess access) override;
  Location enqueue_to_device(const cl::CommandQueue& /*queue*/, DeviceAccess /*access*/,
                             Fence& /*fence*/) override {
    return buffer_();
  }
  cl_mem external() const override { return buffer_(); }

 private:
  DevicePtr device_;
  cl::Buffer buffer_;
};

}  // namespace clvideo
