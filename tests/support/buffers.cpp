#include "support/buffers.hpp"

namespace clvideo::test {

std::vector<uint8_t> bytes_of(GstBuffer* buffer) {
  std::vector<uint8_t> bytes(gst_buffer_get_size(buffer));
  gst_buffer_extract(buffer, 0, bytes.data(), bytes.size());
  return bytes;
}

void add_boxes(GstBuffer* buffer, const std::vector<Area>& boxes, const char* type) {
  for (const Area& box : boxes)
    gst_buffer_add_video_region_of_interest_meta(buffer, type, box.x, box.y, box.width, box.height);
}

BufferPtr with_boxes(const Image& image, const std::vector<Area>& boxes, const char* type) {
  BufferPtr buffer = image.to_buffer();
  add_boxes(buffer.get(), boxes, type);
  return buffer;
}

BufferPtr cropped(BufferPtr buffer, const GstVideoInfo& stored, const Area& crop) {
  gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, stored.finfo->format,
                            stored.width, stored.height);
  GstVideoCropMeta& meta = *gst_buffer_add_video_crop_meta(buffer.get());
  std::tie(meta.x, meta.y, meta.width, meta.height) =
      std::tie(crop.x, crop.y, crop.width, crop.height);
  return buffer;
}

ObjectPtr<GstBufferPool> active_pool(const GstVideoInfo& info, unsigned most) {
  ObjectPtr<GstBufferPool> pool(gst_video_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, CapsPtr(gst_video_info_to_caps(&info)).get(), info.size,
                                    1, most);
  const GstAllocationParams aligned{.align = 15};
  gst_buffer_pool_config_set_allocator(config, nullptr, &aligned);
  gst_buffer_pool_set_config(pool.get(), config);
  gst_buffer_pool_set_active(pool.get(), TRUE);
  return pool;
}

}  // namespace clvideo::test
