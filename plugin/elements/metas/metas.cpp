#include "elements/metas/metas.hpp"

#include "elements/detections/analytics.hpp"
#include "elements/detections/stamp.hpp"
#include "elements/metas/framing_meta.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {
namespace {

bool is_tagged(const GstMeta* meta, const char* tag) {
  return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag)) != FALSE;
}

// The new frame has memory, and a layout, of its own.
bool describes_memory(const GstMeta* meta) {
  // Looking a tag up takes a lock, and boxes come by the dozen.
  if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE) return false;
  return is_tagged(meta, GST_META_TAG_MEMORY_STR) ||
         is_tagged(meta, GST_META_TAG_MEMORY_REFERENCE_STR) ||
         meta->info->api == GST_PARENT_BUFFER_META_API_TYPE;
}

bool transform(GstMeta* meta, GstBuffer* from, GstBuffer* to, GQuark kind, gpointer data) {
  return meta->info->transform_func != nullptr &&
         meta->info->transform_func(to, meta, from, kind, data) != FALSE;
}

void copy(GstMeta* meta, GstBuffer* from, GstBuffer* to) {
#ifdef CLVIDEO_HAS_ANALYTICS
  if (is_analytics_meta(meta)) return carry_analytics(from, to, std::nullopt);
#endif
  GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
  transform(meta, from, to, _gst_meta_transform_copy, &whole);
}

Move move_of(const Framing& framing, const PictureChange& change) {
  return Move::of(framing, {change.input->width, change.input->height},
                  {change.output->width, change.output->height});
}

Rect picture_area(const PictureChange& change) {
  return change.framing.placement.within(Rect::of({change.output->width, change.output->height}));
}

void move_overlays(GstVideoOverlayComposition* overlays, GstBuffer* to,
                   const PictureChange& change) {
  MiniObjectPtr<GstVideoOverlayComposition> moved(gst_video_overlay_composition_new(nullptr));
  for (guint i = 0; i < gst_video_overlay_composition_n_rectangles(overlays); ++i) {
    GstVideoOverlayRectangle* original = gst_video_overlay_composition_get_rectangle(overlays, i);
    gint x = 0;
    gint y = 0;
    guint width = 0;
    guint height = 0;
    gst_video_overlay_rectangle_get_render_rectangle(original, &x, &y, &width, &height);
    const Rect area =
        change.framing.to_output(Box{1.0 * x, 1.0 * y, 1.0 * width, 1.0 * height}).pixels();
    if (area.within(picture_area(change)).empty()) continue;
    const MiniObjectPtr<GstVideoOverlayRectangle> rectangle(
        gst_video_overlay_rectangle_copy(original));
    gst_video_overlay_rectangle_set_render_rectangle(rectangle.get(), area.x.begin, area.y.begin,
                                                     area.x.size(), area.y.size());
    gst_video_overlay_composition_add_rectangle(moved.get(), rectangle.get());
  }
  if (gst_video_overlay_composition_n_rectangles(moved.get()) > 0) {
    gst_buffer_add_video_overlay_composition_meta(to, moved.get());
  }
}

// By the meta's own transform, where GStreamer has one that can express the change.
void move_other(GstMeta* meta, GstBuffer* from, GstBuffer* to, const PictureChange& change) {
  const auto& [crop, placement, orientation, zoom] = change.framing;
  if (orientation != Orientation{} || zoom != Zoom{}) return;
#if GST_CHECK_VERSION(1, 28, 0)
  const GstVideoRectangle source{crop.x.begin, crop.y.begin, crop.x.size(), crop.y.size()};
  const GstVideoRectangle target{placement.x.begin, placement.y.begin, placement.x.size(),
                                 placement.y.size()};
  GstVideoMetaTransformMatrix matrix;
  gst_video_meta_transform_matrix_init(&matrix, change.input, &source, change.output, &target);
  if (transform(meta, from, to, gst_video_meta_transform_matrix_get_quark(), &matrix)) return;
#endif
  GstVideoInfo input = *change.input;
  GstVideoInfo output = *change.output;
  GstVideoMetaTransform scale{&input, &output};
  if (crop == Rect::of({input.width, input.height}) &&
      placement == Rect::of({output.width, output.height})) {
    transform(meta, from, to, gst_video_meta_transform_scale_get_quark(), &scale);
  }
}

void move_analytics([[maybe_unused]] GstMeta* meta, GstBuffer* from, GstBuffer* to,
                    const PictureChange& change) {
#ifdef CLVIDEO_HAS_ANALYTICS
  carry_analytics(from, to, move_of(change.framing, change));
#else
  move_other(meta, from, to, change);
  // The meta may be gone, or have lost detections.
  if (const std::optional<Doubt> doubt = findings_in(from).doubt) mark_unknown(to, *doubt);
#endif
}

void move_boxes_and_masks(GstBuffer* from, GstBuffer* to, const PictureChange& change) {
  std::optional<Move> backdrop;
  if (change.backdrop) {
    Framing behind = change.framing;
    behind.placement = *change.backdrop;
    backdrop = move_of(behind, change);
  }
  move_detections(from, to, move_of(change.framing, change), backdrop);
}

}  // namespace

void copy_metas(GstBuffer* from, GstBuffer* to) {
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &position)) {
    if (!describes_memory(meta)) copy(meta, from, to);
  }
}

BufferPtr with_writable_metas(BufferPtr buffer) {
  if (gst_buffer_is_writable(buffer.get()) != FALSE) return buffer;
  BufferPtr shallow(gst_buffer_copy(buffer.get()));
  // GStreamer's own copy of these may have lost detections.
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(buffer.get(), &position)) {
    GstMeta* copied =
        is_analytics_meta(meta) ? gst_buffer_get_meta(shallow.get(), meta->info->api) : nullptr;
    if (copied != nullptr && gst_buffer_remove_meta(shallow.get(), copied) != FALSE)
      copy(meta, buffer.get(), shallow.get());
  }
  return shallow;
}

void move_metas(GstBuffer* from, GstBuffer* to, const PictureChange& change) {
  const bool colors_change = change.input->finfo != change.output->finfo ||
                             gst_video_colorimetry_is_equal(&change.input->colorimetry,
                                                            &change.output->colorimetry) == FALSE;
  const bool nothing_moves =
      change.framing == Framing::unchanged(Rect::of({change.output->width, change.output->height}));
  const Size input{change.input->width, change.input->height};
  const std::optional<FramingRecord> earlier = framing_of(from);
  if (earlier || !nothing_moves || input != change.framing.crop.size()) {
    const FramingRecord none{input, {}, change.framing.crop};
    add_framing_meta(to, earlier.value_or(none).followed_by(change.framing));
  }
  move_boxes_and_masks(from, to, change);
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(from, &position)) {
    const GType api = meta->info->api;
    if (api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE || is_extra_regions_meta(meta) ||
        is_stamp_meta(meta))
      continue;
    if (describes_memory(meta) || is_framing_meta(meta) || api == GST_VIDEO_CROP_META_API_TYPE ||
        (colors_change && is_tagged(meta, GST_META_TAG_VIDEO_COLORSPACE_STR))) {
      continue;
    }
    const bool has_place = is_tagged(meta, GST_META_TAG_VIDEO_SIZE_STR) ||
                           (change.framing.orientation != Orientation{} &&
                            is_tagged(meta, GST_META_TAG_VIDEO_ORIENTATION_STR));
    if (is_analytics_meta(meta) && !nothing_moves) {
      move_analytics(meta, from, to, change);
    } else if (api == GST_VIDEO_OVERLAY_COMPOSITION_META_API_TYPE) {
      move_overlays(reinterpret_cast<GstVideoOverlayCompositionMeta*>(meta)->overlay, to, change);
    } else if (has_place && !nothing_moves) {
      move_other(meta, from, to, change);
    } else {
      copy(meta, from, to);
    }
  }
}

bool is_empty_gap(GstBuffer* buffer) {
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}

void add_crop_meta(GstBuffer* buffer, const Rect& area) {
  GstVideoCropMeta& crop = *gst_buffer_add_video_crop_meta(buffer);
  crop.x = area.x.begin;
  crop.y = area.y.begin;
  crop.width = area.x.size();
  crop.height = area.y.size();
}

}  // namespace clvideo
