// Finds a frame's planes in a GstBuffer, trusting none of its metas.
#pragma once

#include <gst/video/video.h>

#include <deque>

#include "compute/planes.hpp"
#include "memory/holders.hpp"

namespace clvideo {

// The size of the picture in the buffer, which a video meta can make larger than the caps say.
Size stored_size(GstBuffer* buffer, const GstVideoInfo& info);
// The part that a crop meta selects, or else the caps' size.
Rect visible_area(GstBuffer* buffer, const GstVideoInfo& info);
// Whether someone who ignores video metas would read it right.
bool has_default_layout(GstBuffer* buffer, const GstVideoInfo& info);

// Throws if a plane would reach outside the buffer. For a format that is not native, only a buffer
// with no video meta is checked.
void check_planes(GstBuffer* buffer, const GstVideoInfo& info, std::span<const PlaneShape> shapes);

// Keeps the buffer's foreign memories mapped while it lives.
class BufferPlanes {
 public:
  // Throws if a plane of these shapes would reach outside the buffer.
  BufferPlanes(GstBuffer* buffer, const GstVideoInfo& info, std::span<const PlaneShape> shapes);
  ~BufferPlanes();
  BufferPlanes(const BufferPlanes&) = delete;
  BufferPlanes& operator=(const BufferPlanes&) = delete;

  // Lets the device use foreign memories without a staging copy, where it can. Their owner will not
  // wait for the device, so the destructor does.
  void borrow(const DevicePtr& device, MemoryPath path);
  // The first row of a plane, on the host.
  const std::byte* host_pixels(size_t plane);
  Planes& frame() { return frame_; }

 private:
  class Mapping {
   public:
    Mapping(GstBuffer* buffer, guint first, guint count);
    ~Mapping() { gst_buffer_unmap(buffer_, &info_); }
    Mapping(const Mapping&) = delete;
    Mapping& operator=(const Mapping&) = delete;

    GstMemory* memory() const { return info_.memory; }
    std::span<std::byte> bytes() const {
      return {reinterpret_cast<std::byte*>(info_.data), info_.size};
    }

   private:
    GstBuffer* buffer_;
    GstMapInfo info_{};
  };

  Plane locate(const PlaneLayout& layout);

  BufferPtr buffer_;
  std::deque<Mapping> mappings_;
  std::deque<HostMapping> store_mappings_;
  std::vector<std::pair<GstMemory*, StorePtr>> borrowed_;
  Planes frame_;
};

}  // namespace clvideo
