#include "memory/host/mapped_surface.hpp"

#include <array>

#include "base/error.hpp"

namespace clvideo {
namespace {

using MappedFrame = std::shared_ptr<GstVideoFrame>;

Error unmappable_surface() {
  return {Failure::bad_frame,
          "The buffer's video meta cannot be mapped for reading. Fix the element that made the "
          "buffer, or put videoconvert in front."};
}

MappedFrame map_frame(GstBuffer* surface, GstVideoInfo& info) {
  auto frame = std::make_unique<GstVideoFrame>();
  if (gst_video_frame_map(frame.get(), &info, surface, GST_MAP_READ) == FALSE)
    throw unmappable_surface();
  return {frame.release(), [](GstVideoFrame* mapped) {
            gst_video_frame_unmap(mapped);
            delete mapped;
          }};
}

size_t bytes_in_plane(const GstVideoFrame& frame, guint plane) {
  std::array<gint, GST_VIDEO_MAX_COMPONENTS> components{};
  gst_video_format_info_component(frame.info.finfo, static_cast<gint>(plane), components.data());
  if (frame.info.stride[plane] <= 0) throw unmappable_surface();
  return static_cast<size_t>(frame.info.stride[plane]) *
         GST_VIDEO_FRAME_COMP_HEIGHT(&frame, components[0]);
}

}  // namespace

bool is_surface(GstBuffer* buffer) {
  // GStreamer does not export its own function.
  static const auto usual_map = [] {
    const BufferPtr plain(gst_buffer_new());
    return gst_buffer_add_video_meta(plain.get(), {}, GST_VIDEO_FORMAT_GRAY8, 1, 1)->map;
  }();
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta == nullptr || meta->map == usual_map || meta->map == nullptr) return false;
  // Their planes are not rows, and no such producer makes them.
  const GstVideoFormatInfo* format = gst_video_format_get_info(meta->format);
  return !GST_VIDEO_FORMAT_INFO_IS_TILED(format) && !GST_VIDEO_FORMAT_INFO_HAS_PALETTE(format);
}

BufferPtr map_surface(GstBuffer* surface, GstVideoInfo info) {
  const MappedFrame frame = map_frame(surface, info);
  BufferPtr plain(gst_buffer_new());
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  for (guint plane = 0; plane < info.finfo->n_planes; ++plane) {
    const size_t bytes = bytes_in_plane(*frame, plane);
    offsets.at(plane) = gst_buffer_get_size(plain.get());
    gst_buffer_append_memory(
        plain.get(), gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, frame->data[plane], bytes, 0,
                                            bytes, new MappedFrame(frame), [](gpointer held) {
                                              delete static_cast<MappedFrame*>(held);
                                            }));
  }
  gst_buffer_add_video_meta_full(plain.get(), {}, info.finfo->format, frame->info.width,
                                 frame->info.height, info.finfo->n_planes, offsets.data(),
                                 frame->info.stride);
  return plain;
}

}  // namespace clvideo
