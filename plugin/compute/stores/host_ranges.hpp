#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

namespace clvideo {

// The host memory that OpenCL buffers lie over. Two that overlap are undefined behaviour.
class HostRanges {
 public:
  // Releases its range when dropped. It must not outlive the HostRanges.
  using Claim = std::shared_ptr<const void>;

  // Null if any of the range is taken, or the claims would add up to more than `budget` bytes.
  Claim claim(const std::byte* begin, size_t size, size_t budget);

 private:
  std::mutex mutex_;
  std::map<const std::byte*, const std::byte*> ends_;
  size_t claimed_ = 0;
};

}  // namespace clvideo
