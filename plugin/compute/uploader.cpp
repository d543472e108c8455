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

// Returns where the plane will lie in the buffer. It keeps its stride, because one long transfer is
// faster than a rectangle.
PlaneLayout add_buffer_upload(std::vector<Uploader::Upload>& uploads, size_t plane,
                              const std::byte* from, const PlaneLayout& layout) {
  // The bus carries this much in less time than another call takes.
  constexpr size_t widest_gap = size_t{64} << 10;
  PlaneLayout placed{layout.shape, 0, layout.stride};
  if (!uploads.empty()) {
    Uploader::Upload& last = uploads.back();
    const size_t last_end = last.layout.offset + last.bytes;
    if (from == last.from && layout.offset >= last_end && layout.offset - last_end <= widest_gap) {
      placed.offset = last.buffer_offset + layout.offset - last.layout.offset;
      if (suits_kernels(placed)) {
        last.bytes = layout.offset + layout.extent() - last.layout.offset;
        return placed;
      }
    }
    placed.offset = round_up(last.buffer_offset + last.bytes, kStoreGranule);
  }
  uploads.push_back({plane, from, layout, placed.offset, layout.extent()});
  return placed;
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
  claimed.bindings.reserve(claimed.planes.size());
  for (size_t i = 0; i < claimed.planes.size(); ++i) {
    const PlaneLayout& layout = claimed.planes[i].layout;
    const Location& location = location_of(claimed, claimed.planes[i]);
    const auto* host = std::get_if<HostMemory>(&location);
    if (host == nullptr) {
      claimed.bindings.push_back(bind_in_place(location, layout, i));
      claimed.is_all_uploaded = false;
    } else if (path == MemoryPath::image) {
      if (claimed.uploads.empty()) reserve_images(claimed.planes);
      claimed.uploads.push_back({i, host->data, layout});
      claimed.bindings.push_back({Kernel::Image::of(images_[i]), layout});
    } else {
      claimed.bindings.push_back(
          {.layout = add_buffer_upload(claimed.uploads, i, host->data, layout)});
    }
  }
  if (path == MemoryPath::image || claimed.uploads.empty()) return;
  reserve_buffer(claimed.uploads.back().buffer_offset + claimed.uploads.back().bytes);
  for (size_t i = 0; i < claimed.planes.size(); ++i) {
    if (std::holds_alternative<HostMemory>(location_of(claimed, claimed.planes[i])))
      claimed.bindings[i].memory = buffer_();
  }
}

void Uploader::reserve_images(const Planes& frame) {
  const auto shape_of = [](const auto& plane) { return plane.layout.shape; };
  if (!std::ranges::equal(images_, frame, {}, shape_of, shape_of))
    images_ = make_images(*device_, FrameLayout::compact(shapes_of(frame)).planes);
}

void Uploader::reserve_buffer(size_t bytes) {
  images_.clear();
  if (bytes <= buffer_size_) return;
  bytes = round_up(bytes, kStoreGranule);
  device_->check_allocation(bytes, "A frame with this stride");
  buffer_ = cl::Buffer(device_->context(), CL_MEM_READ_ONLY, bytes);
  buffer_size_ = bytes;
}

void Uploader::enqueue_uploads(LaneQueue& queue, std::span<const Upload> uploads, Fence& fence,
                               bool is_awaited) {
  if (!uploads.empty() &&
      !std::ranges::equal(queue.uploaded_images, images_, {}, &PlaneImage::id, &PlaneImage::id)) {
    queue.uploaded_images = images_;
  }
  for (const auto& [plane, from, layout, buffer_offset, bytes] : uploads) {
    cl::Event* done = is_awaited && plane == uploads.back().plane
                          ? fence.next_event(Phase::upload)
                          : fence.inner_event(Phase::upload);
    if (!images_.empty()) {
      enqueue_image_upload(queue, images_[plane], from, layout, done);
    } else {
      queue.enqueueWriteBuffer(buffer_, CL_FALSE, buffer_offset, bytes, from + layout.offset,
                               nullptr, done);
    }
  }
}

}  // namespace clvideo
