#include "elements/clredact/top_field.hpp"

#include "elements/metas/metas.hpp"
#include "memory/formats/video_formats.hpp"
#include "memory/host/mapped_surface.hpp"

namespace clvideo {
namespace {

// Tiles have no rows to skip, so such a frame is taken for progressive.
bool has_fields(const GstVideoInfo& info) {
  return GST_VIDEO_INFO_IS_INTERLACED(&info) && info.height > 1 &&
         !GST_VIDEO_FORMAT_INFO_IS_TILED(info.finfo);
}

}  // namespace

CapsPtr top_field_caps(const GstCaps* caps) {
  const GstVideoInfo info = video_info_of(caps);
  CapsPtr result(gst_caps_copy(caps));
  GstCapsFeatures* features = gst_caps_get_features(result.get(), 0);
  gst_caps_features_remove(features, GST_CAPS_FEATURE_FORMAT_INTERLACED);
  gst_caps_features_remove(features, GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION);
  GstStructure* fields = gst_caps_get_structure(result.get(), 0);
  gst_structure_remove_field(fields, "field-order");
  gst_structure_set(fields, "interlace-mode", G_TYPE_STRING, "progressive", nullptr);
  if (has_fields(info)) gst_structure_set(fields, "height", G_TYPE_INT, info.height / 2, nullptr);
  return result;
}

BufferPtr top_field_of(BufferPtr frame, const GstVideoInfo& info) {
  if (!has_fields(info)) return frame;
  // A surface's layout is known only once it is mapped.
  if (is_surface(frame.get())) {
    BufferPtr mapped = map_surface(frame.get(), info);
    gst_buffer_copy_into(mapped.get(), frame.get(), GST_BUFFER_COPY_TIMESTAMPS, 0, -1);
    copy_metas(frame.get(), mapped.get());
    frame = std::move(mapped);
  }
  // A pool would keep a changed meta, so even a writable buffer is copied.
  BufferPtr field(gst_buffer_copy(frame.get()));
  gst_buffer_add_parent_buffer_meta(field.get(), frame.get());
  GstVideoMeta* meta = gst_buffer_get_video_meta(field.get());
  if (meta == nullptr) {
    GstVideoInfo layout = info;
    meta = gst_buffer_add_video_meta_full(field.get(), GST_VIDEO_FRAME_FLAG_NONE,
                                          info.finfo->format, info.width, info.height,
                                          info.finfo->n_planes, layout.offset, layout.stride);
  }
  // Each buffer of an alternate stream is one field already, though its meta may not say so.
  const bool is_woven = info.interlace_mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  meta->height = is_woven ? meta->height / 2 : info.height / 2;
  meta->flags = GST_VIDEO_FRAME_FLAG_NONE;
  for (guint plane = 0; is_woven && plane < meta->n_planes; ++plane) meta->stride[plane] *= 2;
  if (GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(field.get())) {
    crop->y /= 2;
    crop->height = std::max(crop->height / 2, 1U);
  }
  return field;
}

}  // namespace clvideo
