// Host memory that the bus can reach at full speed.
#pragma once

#include <memory>

#include "compute/device/opencl.hpp"

namespace clvideo {

class Device;

// A host buffer that stays mapped.
class PinnedMemory {
 public:
  // Pins `host` where it lies or, given none, allocates.
  PinnedMemory(std::shared_ptr<Device> device, size_t size, std::byte* host = nullptr);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  std::byte* data() const { return data_; }

 private:
  std::shared_ptr<Device> device_;
  cl::Buffer buffer_;
  std::byte* data_ = nullptr;
};

}  // namespace clvideo
