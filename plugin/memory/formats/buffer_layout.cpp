#include "memory/formats/buffer_layout.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "memory/formats/video_formats.hpp"
#include "memory/host/mapped_surface.hpp"

namespace clvideo {
namespace {

Error bad_frame(const std::string& cause) {
  return {Failure::bad_frame,
          text(cause, ". Fix the element or application that made the buffer.")};
}

void check_length(GstBuffer* buffer, const GstVideoInfo& info) {
  if (gst_buffer_get_video_meta(buffer) == nullptr && gst_buffer_get_size(buffer) < info.size) {
    throw bad_frame(text("The buffer is too short: it has ", gst_buffer_get_size(buffer),
                         " bytes, and ", info.finfo->name, " ", info.width, "x", info.height,
                         " needs ", info.size));
  }
}

PlaneLayout layout_in(GstBuffer* buffer, const GstVideoInfo& info, const PlaneShape& shape,
                      size_t plane) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta == nullptr) return {shape, info.offset[plane], info.stride[plane]};
  return {shape, meta->offset[plane], meta->stride[plane]};
}

PlanePlace place_of(GstBuffer* buffer, const PlaneLayout& layout) {
  const size_t size = gst_buffer_get_size(buffer);
  const size_t pitch = std::abs(layout.stride);
  const size_t before = layout.stride < 0 ? pitch * (layout.shape.rows - 1) : 0;
  const size_t extent = pitch * (layout.shape.rows - 1) + layout.shape.row_bytes();
  guint first = 0;
  guint count = 0;
  gsize skip = 0;
  if (layout.shape.rows > 1 && pitch < layout.shape.row_bytes()) {
    throw bad_frame(text("The buffer's video meta has a stride of ", layout.stride, " for rows of ",
                         layout.shape.row_bytes(), " bytes"));
  }
  if (layout.offset < before || layout.offset > size || extent > size - (layout.offset - before) ||
      gst_buffer_find_memory(buffer, layout.offset - before, extent, &first, &count, &skip) ==
          FALSE) {
    throw bad_frame(text("The buffer is too short: it has ", size,
                         " bytes, and its video meta puts ", layout.shape.rows, " rows of stride ",
                         layout.stride, " at offset ", layout.offset));
  }
  return {first, count, {layout.shape, skip + before, layout.stride}};
}

}  // namespace

Size stored_size(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta == nullptr) return {info.width, info.height};
  const Size size{static_cast<int>(meta->width), static_cast<int>(meta->height)};
  // The meta of a lone field may give either height.
  if (meta->format != info.finfo->format || meta->n_planes != info.finfo->n_planes ||
      size.width < info.width || size.height < GST_VIDEO_INFO_FIELD_HEIGHT(&info)) {
    throw bad_frame(text("The buffer's video meta describes ", meta->width, "x", meta->height,
                         " in ", meta->n_planes, " planes, which does not match the caps' ",
                         info.finfo->name, " ", info.width, "x", info.height));
  }
  check_frame_size(size);
  // Plans and working frames are sized by this before the planes are looked for. No format has less
  // than a byte for each pixel of a field.
  if (size_t{meta->width} * (meta->height / 2) > gst_buffer_get_size(buffer)) {
    throw bad_frame(text("The buffer is too short: it has ", gst_buffer_get_size(buffer),
                         " bytes, and its video meta describes ", size.width, "x", size.height));
  }
  return {size.width, std::max(size.height, info.height)};
}

Rect visible_area(GstBuffer* buffer, const GstVideoInfo& info) {
  const Size stored = stored_size(buffer, info);
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  if (crop == nullptr) return Rect::of({info.width, info.height});
  if (crop->width == 0 || crop->height == 0 || int64_t{crop->x} + crop->width > stored.width ||
      int64_t{crop->y} + crop->height > stored.height) {
    throw bad_frame(text("The buffer's crop meta selects ", crop->width, "x", crop->height, " at ",
                         crop->x, ",", crop->y, ", which is empty or outside its ", stored.width,
                         "x", stored.height, " frame"));
  }
  return {{static_cast<int>(crop->x), static_cast<int>(crop->x + crop->width)},
          {static_cast<int>(crop->y), static_cast<int>(crop->y + crop->height)}};
}

bool has_default_layout(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const guint planes = info.finfo->n_planes;
  return meta == nullptr || (std::equal(info.offset, info.offset + planes, meta->offset) &&
                             std::equal(info.stride, info.stride + planes, meta->stride));
}

bool holds_spare_chroma_row(GstBuffer* buffer, const GstVideoInfo& info) {
  GstVideoInfo actual = info;
  if (const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer)) {
    if (is_surface(buffer) || stored_size(buffer, info) != Size{info.width, info.height})
      return false;
    std::ranges::copy(meta->offset, actual.offset);
    std::ranges::copy(meta->stride, actual.stride);
    actual.size = gst_buffer_get_size(buffer);
  }
  return has_room_for_spare_chroma_row(actual);
}

std::vector<PlanePlace> locate_planes(GstBuffer* buffer, const GstVideoInfo& info,
                                      std::span<const PlaneShape> shapes) {
  check_length(buffer, info);
  std::vector<PlanePlace> places;
  places.reserve(shapes.size());
  for (size_t plane = 0; plane < shapes.size(); ++plane)
    places.push_back(place_of(buffer, layout_in(buffer, info, shapes[plane], plane)));
  return places;
}

MiniObjectPtr<GstMemory> memory_at(GstBuffer* buffer, const PlanePlace& place) {
  MiniObjectPtr<GstMemory> memory(
      gst_buffer_get_memory_range(buffer, place.first_memory, static_cast<gint>(place.memories)));
  if (!memory) throw bad_frame("A plane lies across memories that cannot be joined");
  return memory;
}

void check_planes(GstBuffer* buffer, const GstVideoInfo& info, const Picture& picture) {
  check_length(buffer, info);
  if (packing_of(info.finfo->format) != Packing::on_host && !is_surface(buffer))
    locate_planes(buffer, info, stored_shapes(picture));
}

}  // namespace clvideo
