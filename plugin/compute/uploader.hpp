#pragma once

#include <vector>

#include "compute/launch/launcher.hpp"
#include "compute/planes.hpp"

namespace clvideo {

// Gets input frames to where one queue's kernels can read them: in place if it can, else by an
// upload, and as a last resort through a staging copy on the host.
class Uploader {
 public:
  Uploader(DevicePtr device, std::shared_ptr<Counters> counters)
      : device_(std::move(device)), counters_(std::move(counters)) {}

  struct Upload {
    size_t plane;
    const std::byte* from;
    PlaneLayout layout;
    // These two are for a buffer, which takes the planes that follow closely along with this one.
    size_t buffer_offset = 0;
    size_t bytes = 0;
  };
  struct Claimed {
    Planes planes;
    std::vector<Store::Lease> leases;  // one for each store
    std::vector<Binding> bindings;
    std::vector<Upload> uploads;
    bool is_all_uploaded = true;  // if so, its memory is free when that is done
  };

  Claimed claim(const cl::CommandQueue& queue, const Planes& frame, MemoryPath path, Fence& fence);
  bool is_staged(const Claimed& claimed) const { return claimed.planes.front().store == staging_; }
  // It needs the leases no longer.
  void enqueue_uploads(LaneQueue& queue, std::span<const Upload> uploads, Fence& fence,
                       bool is_awaited);

 private:
  bool lease_all(const cl::CommandQueue& queue, Claimed& claimed, Fence& fence) const;
  Planes stage(const Planes& frame, MemoryPath path);
  void bind(Claimed& claimed, MemoryPath path);
  void reserve_images(const Planes& frame);
  void reserve_buffer(size_t bytes);

  DevicePtr device_;
  std::shared_ptr<Counters> counters_;
  StorePtr staging_;
  MemoryPath staging_path_ = MemoryPath::automatic;
  PlaneImages images_;  // while there are any, uploads go to them
  cl::Buffer buffer_;
  size_t buffer_size_ = 0;
};

// For a frame whose location is not HostMemory.
Binding bind_in_place(const Location& location, const PlaneLayout& layout, size_t plane);

}  // namespace clvideo
