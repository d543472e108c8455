#include "compute/stores/mirrored_stores.hpp"

#include "compute/plane_images.hpp"

namespace clvideo {

PinnedMemory::PinnedMemory(DevicePtr device, size_t size, std::byte* host)
    : device_(std::move(device)),
      buffer_(device_->context(),
              host == nullptr ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY,
              size, host) {
  // Mapping pins it. A map for reading lets the driver write nothing new to the caller's memory.
  const cl_map_flags flags = host == nullptr ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
  run_now(device_, [&](auto& queue, Fence& fence) {
    data_ = static_cast<std::byte*>(
        queue.enqueueMapBuffer(buffer_, CL_FALSE, flags, 0, size, nullptr, fence.next_event()));
  });
}

PinnedMemory::~PinnedMemory() {
  try {
    run_now(device_, [&](auto& queue, Fence& fence) {
      queue.enqueueUnmapMemObject(buffer_, data_, nullptr, fence.next_event());
    });
  } catch (...) {
    return;  // Releasing the buffer ends its mapping too.
  }
}

MirroredStore::MirroredStore(DevicePtr device, const FrameLayout& layout, const std::byte* pixels)
    : Store(std::move(device), layout.size),
      counters_(std::make_shared<Counters>()),
      host_current_(false),
      device_current_(true) {
  std::vector<PlaneShape> shapes;
  for (const PlaneLayout& plane : layout.planes) shapes.push_back(plane.shape);
  if (obstacle_to_images(*this->device(), shapes)) {
    buffer_ = cl::Buffer(this->device()->context(), CL_MEM_READ_WRITE, size());
  } else {
    images_ = make_images(*this->device(), layout.planes);
  }
  run_now(this->device(), [&](auto& queue, Fence& fence) { enqueue_upload(queue, pixels, fence); });
}

std::byte* MirroredStore::host_copy() {
  if (!pinned_) pinned_.emplace(device(), size());
  return pinned_->data();
}

std::byte* MirroredStore::to_host(HostAccess access) {
  if (!host_current_) {
    counters_->host_wants_frames = true;
    download_now(*counters_);
  }
  if (access == HostAccess::write) device_current_ = false;
  return host_copy();
}

Location MirroredStore::to_device(const cl::CommandQueue& queue, DeviceAccess access,
                                  Fence& fence) {
  if (access == DeviceAccess::fetch && !device_current_) return HostMemory{host_copy()};
  if (images_.empty() && buffer_() == nullptr) {
    cl::Buffer buffer(device()->context(), CL_MEM_READ_WRITE, round_up(size(), kStoreGranule));
    if (access == DeviceAccess::overwrite) enqueue_clear(queue, buffer, size(), fence);
    buffer_ = std::move(buffer);
  }
  if (!device_current_ && access != DeviceAccess::overwrite)
    enqueue_upload(queue, host_copy(), fence);
  device_current_ = true;
  if (access == DeviceAccess::update || access == DeviceAccess::overwrite) host_current_ = false;
  return images_.empty() ? Location(buffer_) : Location(images_);
}

void MirroredStore::enqueue_upload(const cl::CommandQueue& queue, const std::byte* from,
                                   Fence& fence) {
  if (images_.empty()) {
    queue.enqueueWriteBuffer(buffer_, CL_FALSE, 0, size(), from, nullptr,
                             fence.next_event(Phase::upload));
  }
  for (const PlaneImage& image : images_) {
    enqueue_image_upload(queue, image, from, image.layout, fence.next_event(Phase::upload));
  }
}

void MirroredStore::start_download(const cl::CommandQueue& queue, Fence& fence,
                                   Counters& counters) {
  if (host_current_) return;
  std::byte* to = host_copy();
  if (images_.empty()) {
    queue.enqueueReadBuffer(buffer_, CL_FALSE, 0, size(), to, nullptr,
                            fence.next_event(Phase::download));
  }
  for (const PlaneImage& image : images_) {
    enqueue_image_download(queue, image, to, image.layout, fence.next_event(Phase::download));
  }
  host_current_ = true;
  ++counters.downloads;
}

}  // namespace clvideo
