#include "compute/uploader.hpp"

#include <deque>
#include <map>

#include "compute/host/host_copy.hpp"
#include "compute/stores/plane_images.hpp"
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
  if (!suits_kernels(placed)) {
    throw Error(Failure::no_memory,
                "These frames together are more than kernels can address. Use smaller sizes.");
  }
  uploads.push_back({plane, from, layout, placed.offset, layout.extent()});
  return placed;
}

}  // namespace

Kernel::Memory memory_in_place(const Location& location, size_t plane) {
  if (const auto* svm = std::get_if<SvmMemory>(&location)) return *svm;
  if (const auto* images = std::get_if<std::span<const PlaneImage>>(&location))
    return Kernel::Image::of((*images)[plane]);
  return std::get<cl_mem>(location);
}

Uploader::Claimed Uploader::claim(const cl::CommandQueue& queue, std::vector<Planes> frames,
                                  MemoryPath path, bool may_be_images, Fence& fence) {
  Claimed claimed{std::move(frames)};
  while (const std::optional<size_t> input = lease_all(queue, claimed, may_be_images, fence)) {
    invariant(!is_staged(claimed, *input), "kernels can read a staged frame");
    claimed.leases.clear();
    claimed.frames[*input] = stage(*input, claimed.frames[*input], path);
  }
  bind(claimed, path == MemoryPath::image && may_be_images);
  return claimed;
}

bool Uploader::is_staged(const Claimed& claimed, size_t input) const {
  const StorePtr& store = claimed.frames[input].front().store;
  return store && input < staging_.size() && store == staging_[input].store;
}

bool Uploader::is_all_staged(const Claimed& claimed) const {
  for (size_t input = 0; input < claimed.frames.size(); ++input) {
    if (!is_staged(claimed, input)) return false;
  }
  return true;
}

std::optional<size_t> Uploader::lease_all(const cl::CommandQueue& queue, Claimed& claimed,
                                          bool may_be_images, Fence& fence) const {
  // The map orders them by address, which is the order of their locks.
  std::map<Store*, size_t> input_of_store;
  for (size_t input = 0; input < claimed.frames.size(); ++input) {
    for (const Plane& plane : claimed.frames[input]) {
      if (!plane.store || plane.store->device() != device_ || !suits_kernels(plane.layout))
        return input;
      input_of_store[plane.store.get()] = input;
    }
  }
  for (const auto& [store, input] : input_of_store) {
    std::optional<Store::Lease> lease = store->lease(queue, DeviceAccess::fetch, fence);
    if (!lease) return input;
    const auto* images = std::get_if<std::span<const PlaneImage>>(&lease->location());
    if (images != nullptr &&
        (!may_be_images || !std::ranges::equal(*images, claimed.frames[input], {},
                                               &PlaneImage::layout, &Plane::layout)))
      return input;
    claimed.leases.push_back(std::move(*lease));
  }
  return std::nullopt;
}

Planes Uploader::stage(size_t input, const Planes& frame, MemoryPath path) {
  const FrameLayout layout = FrameLayout::compact(shapes_of(frame));
  staging_.resize(std::max(staging_.size(), input + 1));
  Staging& staging = staging_[input];
  if (!staging.store || staging.store->size() != layout.size || staging.path != path)
    staging = {make_store(device_, path, layout.size, counters_), path};
  const HostMapping to(*staging.store, HostAccess::write);
  std::deque<HostMapping> mapped;
  std::vector<PlaneCopy> copies;
  for (size_t i = 0; i < frame.size(); ++i) {
    const std::byte* from = frame[i].host;
    if (from == nullptr) from = mapped.emplace_back(*frame[i].store, HostAccess::read).data();
    copies.push_back({from, frame[i].layout, to.data(), layout.planes[i]});
  }
  copy_planes(copies);
  ++counters_->host_copies;
  return planes_in(staging.store, layout);
}

void Uploader::bind(Claimed& claimed, bool uploads_images) {
  // This is a placeholder for the lane's buffer, which may be replaced by a larger one below.
  const Kernel::Memory uploaded = cl_mem{nullptr};
  for (const Planes& frame : claimed.frames) {
    std::vector<InputPlace>& places = claimed.places.emplace_back();
    bool is_uploaded = false;
    for (const Plane& plane : frame) {
      const size_t index = claimed.memories.size();
      const Location& location = location_of(claimed, plane);
      const auto* host = std::get_if<HostMemory>(&location);
      InputPlace place{plane.layout};
      Kernel::Memory memory = uploaded;
      if (host == nullptr) {
        memory = memory_in_place(location, places.size());
        claimed.is_all_uploaded = false;
      } else if (uploads_images) {
        if (claimed.uploads.empty()) reserve_images(frame);
        claimed.uploads.push_back({index, host->data, plane.layout});
        memory = Kernel::Image::of(images_[index]);
      } else {
        place.layout = add_buffer_upload(claimed.uploads, index, host->data, plane.layout);
      }
      is_uploaded = is_uploaded || host != nullptr;
      if (const auto* image = std::get_if<Kernel::Image>(&memory)) place.texel = image->texel;
      claimed.memories.push_back(memory);
      place.memory =
          static_cast<int>(std::ranges::find(claimed.memories, memory) - claimed.memories.begin());
      places.push_back(place);
    }
    if (is_uploaded) ++claimed.frames_uploaded;
  }
  if (uploads_images || claimed.uploads.empty()) return;
  reserve_buffer(claimed.uploads.back().buffer_offset + claimed.uploads.back().bytes);
  std::ranges::replace(claimed.memories, uploaded, Kernel::Memory(buffer_()));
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
