#pragma once

#include <vector>

#include "compute/launch/launcher.hpp"
#include "compute/planes.hpp"

namespace clvideo {

// Gets a plan's inputs to where one queue's kernels can read them: in place if it can, else by an
// upload, and as a last resort through a staging copy on the host.
class Uploader {
 public:
  Uploader(DevicePtr device, std::shared_ptr<Counters> counters)
      : device_(std::move(device)), counters_(std::move(counters)) {}

  struct Upload {
    size_t plane;  // counted through all the inputs
    const std::byte* from;
    PlaneLayout layout;
    // These two are for a buffer, which takes the planes that follow closely along with this one.
    size_t buffer_offset = 0;
    size_t bytes = 0;
  };
  struct Claimed {
    std::vector<Planes> frames;        // the inputs, or their staging copies
    std::vector<Store::Lease> leases;  // one for each store
    std::vector<std::vector<InputPlace>> places;
    std::vector<Kernel::Memory> memories;  // one for each plane of each input
    std::vector<Upload> uploads;
    int frames_uploaded = 0;
    bool is_all_uploaded = true;  // if so, the inputs are free once the uploads have ended
  };

  // A kernel's image parameters belong to planes, so only a lone input `may_be_images`.
  Claimed claim(const cl::CommandQueue& queue, std::vector<Planes> frames, MemoryPath path,
                bool may_be_images, Fence& fence);
  // Whether every input was copied, and so is free already.
  bool is_all_staged(const Claimed& claimed) const;
  // The leases may have ended by now. With `is_awaited`, the fence gets an event in any case.
  void enqueue_uploads(LaneQueue& queue, std::span<const Upload> uploads, Fence& fence,
                       bool is_awaited);

 private:
  struct Staging {
    StorePtr store;
    MemoryPath path = MemoryPath::automatic;
  };

  // Returns an input that kernels cannot be given as it is, if there is one.
  std::optional<size_t> lease_all(const cl::CommandQueue& queue, Claimed& claimed,
                                  bool may_be_images, Fence& fence) const;
  Planes stage(size_t input, const Planes& frame, MemoryPath path);
  bool is_staged(const Claimed& claimed, size_t input) const;
  void bind(Claimed& claimed, bool uploads_images);
  void reserve_images(const Planes& frame);
  void reserve_buffer(size_t bytes);

  DevicePtr device_;
  std::shared_ptr<Counters> counters_;
  std::vector<Staging> staging_;  // by input
  PlaneImages images_;            // while there are any, uploads go to them
  cl::Buffer buffer_;
  size_t buffer_size_ = 0;
};

// For a plane whose location is not HostMemory.
Kernel::Memory memory_in_place(const Location& location, size_t plane);

}  // namespace clvideo
