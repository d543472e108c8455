// Where a store's bytes live.
#pragma once

#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "compute/queues/fence.hpp"
#include "picture/plane_layout.hpp"

namespace clvideo {

enum class HostAccess { read, write };

enum class DeviceAccess {
  fetch,  // read, from host memory if that is where the pixels are
  read,
  update,
  overwrite
};

inline bool writes(DeviceAccess access) {
  return access == DeviceAccess::update || access == DeviceAccess::overwrite;
}

struct HostMemory {
  const std::byte* data;
};
struct SvmMemory {
  void* data;
  bool is_usm = false;  // Intel's, which has a call of its own to become an argument

  bool operator==(const SvmMemory&) const = default;
};
struct PlaneImage {
  cl::Image2D image;
  int texel = 1;       // samples in each
  PlaneLayout layout;  // of its copy on the host
  uint64_t id = 0;     // never 0, and unlike its handle never used again
};
using PlaneImages = std::vector<PlaneImage>;
// Valid while its backing is. Even counting references would take the driver's lock.
using Location = std::variant<HostMemory, SvmMemory, cl_mem, std::span<const PlaneImage>>;
using Transfer = std::function<void(const cl::CommandQueue& queue, Fence& fence)>;

// Knows which side has the newest pixels, and the commands that take them to the other. It never
// waits and is not thread-safe: its Store calls it under a lock, when the call's turn has come, and
// destroys it when the device is done.
class Backing {
 public:
  Backing() = default;
  virtual ~Backing() = default;
  Backing(const Backing&) = delete;
  Backing& operator=(const Backing&) = delete;

  virtual bool is_on_host() const = 0;
  virtual bool is_on_device() const = 0;
  // Whether kernels may not even read it while the host has it mapped.
  virtual bool is_exclusive() const { return false; }
  // Whether it cannot leave the host until the commands that bring it there have ended.
  virtual bool must_arrive_first() const { return false; }

  // Comes before the next two. It may pin memory, which takes milliseconds.
  virtual void allocate_on_host() {}
  // For pixels that are not on the host: the commands that bring them. Those of a discrete GPU's
  // buffers and images may be enqueued later, from any thread. Enqueue them or fail their fence.
  virtual Transfer begin_download(Counters& /*counters*/) {
    return [](const cl::CommandQueue&, Fence&) {};
  }
  // For pixels that are on the host.
  virtual std::byte* open_on_host(HostAccess access) = 0;

  virtual Location enqueue_to_device(const cl::CommandQueue& queue, DeviceAccess access,
                                     Fence& fence) = 0;
  // Null unless another API owns the memory, from which kernels have to acquire it.
  virtual cl_mem external() const { return nullptr; }
};

// Row padding is never written, and must not show what the memory held before.
void enqueue_clear(const cl::CommandQueue& queue, const Location& location, size_t size,
                   Fence& fence);
// Backings allocate whole lines, which clearing and Intel's zero-copy buffers both need.
constexpr size_t kStoreGranule = 64;
constexpr size_t kSharingAlignment = 4096;

}  // namespace clvideo
