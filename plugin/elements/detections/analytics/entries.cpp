#include "elements/detections/analytics/entries.hpp"

namespace clvideo {

std::vector<Entry> entries_of(GstAnalyticsRelationMeta* meta, GstAnalyticsMtdType type) {
  std::vector<Entry> entries;
  gpointer position = nullptr;
  for (Entry entry{};
       gst_analytics_relation_meta_iterate(meta, &position, type, &entry) != FALSE;) {
    // One that a transform has dropped stays behind with no type.
    if (gst_analytics_mtd_get_mtd_type(&entry) != 0) entries.push_back(entry);
  }
  return entries;
}

std::vector<Entry> related_to(const Entry& entry, GstAnalyticsMtdType type,
                              GstAnalyticsRelTypes relation) {
  std::vector<Entry> entries = entries_of(entry.meta, type);
  std::erase_if(entries, [&](const Entry& other) {
    return ((gst_analytics_relation_meta_get_relation(entry.meta, entry.id, other.id) |
             gst_analytics_relation_meta_get_relation(entry.meta, other.id, entry.id)) &
            relation) == 0;
  });
  return entries;
}

ObjectEntry::ObjectEntry(Entry entry) : type(gst_analytics_od_mtd_get_obj_type(&entry)) {
  Position corner;
  Size size;
#if CLVIDEO_HAS_SEGMENTATION
  gst_analytics_od_mtd_get_oriented_location(&entry, &corner.x, &corner.y, &size.width,
                                             &size.height, &angle, &confidence);
#else
  gst_analytics_od_mtd_get_location(&entry, &corner.x, &corner.y, &size.width, &size.height,
                                    &confidence);
#endif
  box = upright = {1.0 * corner.x, 1.0 * corner.y, 1.0 * size.width, 1.0 * size.height};
  if (angle == 0) return;
  // An angle that is no number could be any.
  const double along = std::isfinite(angle) ? std::abs(std::cos(angle)) : 1;
  const double across = std::isfinite(angle) ? std::abs(std::sin(angle)) : 1;
  upright = box.grown((box.width * (along - 1) + box.height * across) / 2,
                      (box.height * (along - 1) + box.width * across) / 2);
}

#if CLVIDEO_HAS_SEGMENTATION
SegmentationEntry::SegmentationEntry(Entry entry)
    : regions(gst_analytics_segmentation_mtd_get_region_count(&entry)) {
  Position corner;
  guint width = 0;
  guint height = 0;
  buffer.reset(
      gst_analytics_segmentation_mtd_get_mask(&entry, &corner.x, &corner.y, &width, &height));
  area = {1.0 * corner.x, 1.0 * corner.y, 1.0 * width, 1.0 * height};
  for (size_t i = 0; i < regions.size(); ++i)
    regions[i] = gst_analytics_segmentation_mtd_get_region_id(&entry, i);
  const GstVideoMeta* meta = buffer ? gst_buffer_get_video_meta(buffer.get()) : nullptr;
  if (meta == nullptr) return;
  layout = MaskLayout::of(*meta);
  // yolosegv8tensordec, known by its declaring only the background, ignores its own stride.
  if (layout->format == GST_VIDEO_FORMAT_GRAY8 && regions == std::vector<guint>{0} &&
      !related_to(entry, gst_analytics_od_mtd_get_mtd_type()).empty())
    layout->stride = layout->size.width;
}
#endif

}  // namespace clvideo
