#include "compute/stores/mirrored_backings.hpp"

#include <utility>

#include "compute/stores/plane_images.hpp"

namespace clvideo {

MirroredBacking::MirroredBacking(DevicePtr device, const FrameLayout& layout,
                                 const std::byte* pixels)
    : device_(std::move(device)), size_(layout.size), host_current_(false), device_current_(true) {
  const std::vector<PlaneShape> shapes = shapes_of(layout.planes);
  if (obstacle_to_images(*device_, shapes) || !kernels_can_write_images(*device_, shapes)) {
    buffer_ = cl::Buffer(device_->context(), CL_MEM_READ_WRITE, size_);
  } else {
    images_ = make_images(*device_, layout.planes);
  }
  run_now(device_, [&](auto& queue, Fence& fence) { enqueue_upload(queue, pixels, fence); });
}

void MirroredBacking::allocate_on_host() {
  if (!pinned_) pinned_.emplace(device_, size_);
}

std::byte* MirroredBacking::host_copy() {
  allocate_on_host();
  return pinned_->data();
}

std::byte* MirroredBacking::open_on_host(HostAccess access) {
  if (std::exchange(unseen_by_host_, false) && demand_) demand_->note_map();
  if (access == HostAccess::write) device_current_ = false;
  return host_copy();
}

Location MirroredBacking::enqueue_to_device(const cl::CommandQueue& queue, DeviceAccess access,
                                            Fence& fence) {
  if (access == DeviceAccess::fetch && !device_current_) return HostMemory{host_copy()};
  if (images_.empty() && buffer_() == nullptr) {
    cl::Buffer buffer(device_->context(), CL_MEM_READ_WRITE, round_up(size_, kStoreGranule));
    if (access == DeviceAccess::overwrite) enqueue_clear(queue, buffer(), size_, fence);
    buffer_ = std::move(buffer);
  }
  if (!device_current_ && access != DeviceAccess::overwrite)
    enqueue_upload(queue, host_copy(), fence);
  device_current_ = true;
  if (writes(access)) {
    host_current_ = false;
    unseen_by_host_ = true;
  }
  return images_.empty() ? Location(buffer_()) : Location(std::span<const PlaneImage>(images_));
}

void MirroredBacking::enqueue_upload(const cl::CommandQueue& queue, const std::byte* from,
                                     Fence& fence) {
  if (images_.empty()) {
    queue.enqueueWriteBuffer(buffer_, CL_FALSE, 0, size_, from, nullptr,
                             fence.next_event(Phase::upload));
  }
  for (const PlaneImage& image : images_) {
    enqueue_image_upload(queue, image, from, image.layout, fence.next_event(Phase::upload));
  }
}

Transfer MirroredBacking::begin_download(Counters& counters) {
  invariant(pinned_.has_value(), "memory is pinned before its download is enqueued");
  host_current_ = true;
  ++counters.downloads;
  return [this, to = pinned_->data()](const cl::CommandQueue& queue, Fence& fence) {
    if (images_.empty()) {
      queue.enqueueReadBuffer(buffer_, CL_FALSE, 0, size_, to, nullptr,
                              fence.next_event(Phase::download));
    }
    for (const PlaneImage& image : images_)
      enqueue_image_download(queue, image, to, image.layout, fence.next_event(Phase::download));
  };
}

}  // namespace clvideo
