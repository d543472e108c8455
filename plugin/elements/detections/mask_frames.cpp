#include "elements/detections/mask_frames.hpp"

#include <cstring>

namespace clvideo {

MaskLayout MaskLayout::of(const GstVideoMeta& meta) {
  return {meta.format,
          {static_cast<int>(meta.width), static_cast<int>(meta.height)},
          meta.offset[0],
          meta.stride[0]};
}

std::optional<std::vector<uint8_t>> mask_bytes(GstBuffer* buffer, const MaskLayout& layout) {
  const auto& [format, size, offset, stride] = layout;
  const bool is_deep = format == GST_VIDEO_FORMAT_GRAY16_LE || format == GST_VIDEO_FORMAT_GRAY16_BE;
  const int64_t cells = Rect::of(size).area();
  if ((format != GST_VIDEO_FORMAT_GRAY8 && !is_deep) || cells == 0 || cells > kMaxMaskCells)
    return std::nullopt;
  const int row = size.width * (is_deep ? 2 : 1);
  const size_t held = gst_buffer_get_size(buffer);
  if (stride < row || offset > held ||
      int64_t{stride} * (size.height - 1) + row > static_cast<int64_t>(held - offset))
    return std::nullopt;
  std::vector<uint8_t> bytes(int64_t{row} * size.height);
  GstMapInfo map;
  if (gst_buffer_map(buffer, &map, GST_MAP_READ) == FALSE) return std::nullopt;
  for (int64_t y = 0; y < size.height; ++y)
    std::memcpy(&bytes[y * row], map.data + offset + y * stride, row);
  gst_buffer_unmap(buffer, &map);
  return bytes;
}

}  // namespace clvideo
