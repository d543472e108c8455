#include <cstring>

#include "elements/detections/analytics.hpp"
#include "elements/detections/analytics/entries.hpp"

namespace clvideo {
namespace {

// Boxes are not cut at the picture's edge, so they keep their shape.
std::optional<Entry> carry_object(const Entry& entry, GstAnalyticsRelationMeta* to,
                                  const std::optional<Move>& move) {
  ObjectEntry object(entry);
  if (move) {
    const Affine& map = move->map;
    if (map(object.upright).pixels().within(move->picture).empty()) return std::nullopt;
    // Stretched, a rotated box is a box no longer.
    const double across = std::abs(map.xx + map.yx);
    const bool keeps_angles = std::abs(across - std::abs(map.xy + map.yy)) < 1e-3 * across;
    object.box = map(keeps_angles ? object.box : object.upright);
    object.angle = keeps_angles
                       ? std::copysign(1.0F, static_cast<float>(map.determinant())) * object.angle
                       : 0;
  }
  const Rect area = object.box.pixels();
  Entry made{};
#if CLVIDEO_HAS_SEGMENTATION
  gst_analytics_relation_meta_add_oriented_od_mtd(to, object.type, area.x.begin, area.y.begin,
                                                  area.x.size(), area.y.size(), object.angle,
                                                  object.confidence, &made);
#else
  gst_analytics_relation_meta_add_od_mtd(to, object.type, area.x.begin, area.y.begin, area.x.size(),
                                         area.y.size(), object.confidence, &made);
#endif
  return made;
}

#if CLVIDEO_HAS_SEGMENTATION
// A malformed one comes back as it is, for clblur to find.
BufferPtr turned_mask(SegmentationEntry& segmentation, Orientation turn) {
  const std::optional<MaskLayout>& layout = segmentation.layout;
  const auto bytes = layout && turn != Orientation{}
                         ? mask_bytes(segmentation.buffer.get(), *layout)
                         : std::nullopt;
  if (!bytes) return std::move(segmentation.buffer);
  const int64_t depth = std::ssize(*bytes) / Rect::of(layout->size).area();
  const Size size = turn.transposed ? Size{layout->size.height, layout->size.width} : layout->size;
  std::vector<uint8_t> cells;
  cells.reserve(bytes->size());
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      Position from{turn.flip_x ? size.width - 1 - x : x, turn.flip_y ? size.height - 1 - y : y};
      if (turn.transposed) std::swap(from.x, from.y);
      std::copy_n(bytes->begin() + (int64_t{from.y} * layout->size.width + from.x) * depth, depth,
                  std::back_inserter(cells));
    }
  }
  BufferPtr made(gst_buffer_new_memdup(cells.data(), cells.size()));
  std::array<gsize, GST_VIDEO_MAX_PLANES> offsets{};
  std::array<gint, GST_VIDEO_MAX_PLANES> strides{static_cast<gint>(size.width * depth)};
  gst_buffer_add_video_meta_full(made.get(), GST_VIDEO_FRAME_FLAG_NONE, layout->format, size.width,
                                 size.height, 1, offsets.data(), strides.data());
  return made;
}

std::optional<Entry> carry_segmentation(const Entry& entry, GstAnalyticsRelationMeta* to,
                                        const std::optional<Move>& move) {
  SegmentationEntry segmentation(entry);
  const Affine map = move ? move->map : Affine{};
  const Rect area = map(segmentation.area).pixels();
  if (move && !area.empty() && area.within(move->picture).empty()) return std::nullopt;
  const std::optional<MaskLayout>& layout = segmentation.layout;
  // The library would refuse to add this one again.
  if (!layout ||
      (layout->format != GST_VIDEO_FORMAT_GRAY8 && layout->format != GST_VIDEO_FORMAT_GRAY16_LE &&
       layout->format != GST_VIDEO_FORMAT_GRAY16_BE)) {
    segmentation.buffer.reset(gst_buffer_new());
    gst_buffer_add_video_meta(segmentation.buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                              GST_VIDEO_FORMAT_GRAY8, 1, 1);
  }
  // The library has no function that tells this, the first member of the entry.
  const auto kind = *static_cast<GstSegmentationType*>(
      gst_analytics_relation_meta_get_mtd_data(entry.meta, entry.id));
  Entry made{};
  gst_analytics_relation_meta_add_segmentation_mtd(
      to, turned_mask(segmentation, Orientation::of(map)).release(), kind,
      segmentation.regions.size(), segmentation.regions.data(), area.x.begin, area.y.begin,
      area.x.size(), area.y.size(), &made);
  return made;
}
#endif

// One with a transform of its own may hold positions. A tensor's only counts references.
std::optional<Entry> carry_other(Entry entry, GstBuffer* from, GstBuffer* to, bool moves) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the library's types are such pointers
  const auto* kind =
      reinterpret_cast<const GstAnalyticsMtdImpl*>(gst_analytics_mtd_get_mtd_type(&entry));
  if (moves && kind->mtd_meta_transform != nullptr && std::string_view(kind->name) != "tensor")
    return std::nullopt;
  const gsize size = gst_analytics_mtd_get_size(&entry);
  Entry made{};
  std::memcpy(gst_analytics_relation_meta_add_mtd(gst_buffer_get_analytics_relation_meta(to), kind,
                                                  size, &made),
              gst_analytics_relation_meta_get_mtd_data(entry.meta, entry.id), size);
  GstMetaTransformCopy whole{FALSE, 0, static_cast<gsize>(-1)};
  if (kind->mtd_meta_transform != nullptr)
    kind->mtd_meta_transform(to, &made, from, _gst_meta_transform_copy, &whole);
  return made;
}

}  // namespace

void carry_analytics(GstBuffer* from, GstBuffer* to, const std::optional<Move>& move) {
  GstAnalyticsRelationMeta* old = gst_buffer_get_analytics_relation_meta(from);
  const std::vector<Entry> entries = entries_of(old, GST_ANALYTICS_MTD_TYPE_ANY);
  GstAnalyticsRelationMetaInitParams room{entries.size() + 1, 64 * (entries.size() + 1)};
  GstAnalyticsRelationMeta* meta = gst_buffer_add_analytics_relation_meta_full(to, &room);
  std::map<guint, guint> new_ids;
  for (Entry entry : entries) {
    const GstAnalyticsMtdType type = gst_analytics_mtd_get_mtd_type(&entry);
    std::optional<Entry> made;
    if (type == gst_analytics_od_mtd_get_mtd_type()) {
      made = carry_object(entry, meta, move);
#if CLVIDEO_HAS_SEGMENTATION
    } else if (type == gst_analytics_segmentation_mtd_get_mtd_type()) {
      made = carry_segmentation(entry, meta, move);
#endif
    } else {
      made = carry_other(entry, from, to, move.has_value());
    }
    if (made) new_ids[entry.id] = made->id;
  }
  for (const auto& [id, new_id] : new_ids) {
    gpointer position = nullptr;
    for (Entry other{}; gst_analytics_relation_meta_get_direct_related(
                            old, id, GST_ANALYTICS_REL_TYPE_ANY, GST_ANALYTICS_MTD_TYPE_ANY,
                            &position, &other) != FALSE;) {
      if (new_ids.contains(other.id))
        gst_analytics_relation_meta_set_relation(
            meta, gst_analytics_relation_meta_get_relation(old, id, other.id), new_id,
            new_ids[other.id]);
    }
  }
}

}  // namespace clvideo
