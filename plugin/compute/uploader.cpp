#include "compute/uploader.hpp"

#include <deque>

#include "compute/host_copy.hpp"
#include "compute/plane_images.hpp"
#include "compute/stores/stores.hpp"

namespace clvideo {
namespace {

const Location& location_of(const Uploader::Claimed& claimed, const Plane& plane) {
  const auto holds_plane = [&](const Store::Lease& lease) {
    return &lease.store() == plane.store.get();
  };
  return std::ranges::find_if(claimed.leases, holds_plane)->location();
}

}  // namespace

Binding bind_in_place(const Location& location, const PlaneLayout& layout, size_t plane) {
  if (const auto* svm = std::get_if<SvmMemory>(&location)) return {*svm, layout};
  if (const auto* images = std::get_if<std::span<const PlaneImage>>(&location))
    return {Kernel::Image::of((*images)[plane]), layout};
  return {std::get<cl_mem>(location), layout};
}

Uploader::Claimed Uploader::claim(const cl::CommandQueue& queue, const Planes& frame,
                                  MemoryPath path, Fence& fence) {
  Claimed claimed{frame};
  if (!lease_all(queue, claimed, fence)) {
    claimed.leases.clear();
    claimed.planes = stage(frame, path);
    invariant(lease_all(queue, claimed, fence), "kernels can read a staged frame");
  }
  bind(claimed, path);
  return claimed;
}

bool Uploader::lease_all(const cl::CommandQueue& queue, Claimed& claimed, Fence& fence) const {
  std::vector<Store*> stores;
  for (const Plane& plane : claimed.planes) {
    if (!plane.store || plane.store->device() != device_ || !suits_kernels(plane.layout))
      return false;
    stores.push_back(plane.store.get());
  }
  // Locked in one order, whichever planes they hold for this thread.
  std::ranges::sort(stores);
  stores.erase(std::unique(stores.begin(), stores.end()), stores.end());
  for (Store* store : stores) {
    std::optional<Store::Lease> lease = store->lease(queue, DeviceAccess::fetch, fence);
    if (!lease) return false;
    claimed.leases.push_back(std::move(*lease));
  }
  const auto holds_other_planes = [&](const Store::Lease& lease) {
    const auto* images = std::get_if<std::span<const PlaneImage>>(&lease.location());
    return images != nullptr &&
           !std::ranges::equal(*images, claimed.planes, {}, &PlaneImage::layout, &Plane::layout);
  };
  return std::ranges::none_of(claimed.leases, holds_other_planes);
}

Planes Uploader::stage(const Planes& frame, MemoryPath path) {
  const FrameLayout layout = FrameLayout::compact(shapes_of(frame));
  if (!staging_ || staging_->size() != layout.size || staging_path_ != path) {
    staging_ = make_store(device_, path, layout.size, counters_);
    staging_path_ = path;
  }
  const HostMapping to(*staging_, HostAccess::write);
  std::deque<HostMapping> mapped;
  std::vector<PlaneCopy> copies;
  for (size_t i = 0; i < frame.size(); ++i) {
    const std::byte* from = frame[i].host;
    if (from == nullptr) from = mapped.emplace_back(*frame[i].store, HostAccess::read).data();
    copies.push_back({from, frame[i].layout, to.data(), layout.planes[i]});
  }
  copy_planes(copies);
  ++counters_->host_copies;
  return planes_in(staging_, layout);
}

void Uploader::bind(Claimed& claimed, MemoryPath path) {
  const auto on_host = [&](const Plane& plane) {
    return std::holds_alternative<HostMemory>(location_of(claimed, plane));
  };
  // Planes keep their strides, because one long transfer is faster than a rectangle.
  std::vector<size_t> offsets{0};
  for (const Plane& plane : claimed.planes) {
    offsets.push_back(offsets.back() + round_up(plane.layout.extent(), kStoreGranule));
  }
  if (std::ranges::any_of(claimed.planes, on_host)) {
    if (path == MemoryPath::image && image_shapes_ != shapes_of(claimed.planes)) {
      images_ = make_images(*device_, FrameLayout::compact(shapes_of(claimed.planes)).planes);
      image_shapes_ = shapes_of(claimed.planes);
    } else if (path != MemoryPath::image && buffer_size_ < offsets.back()) {
      device_->check_allocation(offsets.back(), "A frame with this stride");
      buffer_ = cl::Buffer(device_->context(), CL_MEM_READ_ONLY, offsets.back());
      buffer_size_ = offsets.back();
    }
  }
  for (size_t i = 0; i < claimed.planes.size(); ++i) {
    const Plane& plane = claimed.planes[i];
    if (!on_host(plane)) {
      claimed.bindings.push_back(bind_in_place(location_of(claimed, plane), plane.layout, i));
      continue;
    }
    claimed.uploads.push_back(
        {i, std::get<HostMemory>(location_of(claimed, plane)).data, plane.layout, offsets[i]});
    uploads_to_images_ = path == MemoryPath::image;
    if (path == MemoryPath::image) {
      claimed.bindings.push_back({Kernel::Image::of(images_[i]), plane.layout});
    } else {
      claimed.bindings.push_back(
          {buffer_(), {plane.layout.shape, offsets[i], plane.layout.stride}});
    }
  }
}

void Uploader::enqueue_uploads(LaneQueue& queue, std::span<const Upload> uploads, Fence& fence,
                               bool is_awaited) {
  if (!uploads.empty() &&
      !std::ranges::equal(queue.uploaded_images, images_, {}, &PlaneImage::id, &PlaneImage::id)) {
    queue.uploaded_images = images_;
  }
  for (const auto& [plane, from, layout, buffer_offset] : uploads) {
    cl::Event* done = is_awaited && plane == uploads.back().plane
                          ? fence.next_event(Phase::upload)
                          : fence.inner_event(Phase::upload);
    if (uploads_to_images_) {
      enqueue_image_upload(queue, images_[plane], from, layout, done);
    } else {
      queue.enqueueWriteBuffer(buffer_, CL_FALSE, buffer_offset, layout.extent(),
                               from + layout.offset, nullptr, done);
    }
  }
}

}  // namespace clvideo
