#include <set>

#include "elements/detections/analytics.hpp"
#include "elements/detections/analytics/entries.hpp"

namespace clvideo {
namespace {

// A detection with no shape yet.
Detection class_at(Entry classification, size_t index) {
  return {.type = gst_analytics_cls_mtd_get_quark(&classification, index),
          .confidence = Detection::stated_confidence(
              gst_analytics_cls_mtd_get_level(&classification, index))};
}

Detection likeliest_class(const Entry& of) {
  Detection best;
  for (Entry each : related_to(of, gst_analytics_cls_mtd_get_mtd_type())) {
    for (size_t i = 0; i < gst_analytics_cls_mtd_get_length(&each); ++i) {
      if (const Detection other = class_at(each, i);
          best.type == 0 || other.confidence > best.confidence)
        best = other;
    }
  }
  return best;
}

Detection object_detection(const Entry& entry) {
  const ObjectEntry object(entry);
  return {{.box = object.upright, .needs_corners = object.angle != 0},
          object.type != 0 ? object.type : likeliest_class(entry).type,
          Detection::stated_confidence(object.confidence)};
}

#if CLVIDEO_HAS_SEGMENTATION
// Its cells hold the ids of regions, so a region is picked out before anything is enlarged.
class RegionMap {
 public:
  explicit RegionMap(const SegmentationEntry& entry, size_t masks_to_make) : area_(entry.area) {
    if (!entry.layout) return;
    layout_ = *entry.layout;
    const int64_t cells = Rect::of(layout_.size).area();
    // The detector gives no cells to a box that is smaller than one.
    has_no_cells_ = layout_.size.width == 0 || layout_.size.height == 0;
    if (cells <= 4 * kMaxMaskCells / static_cast<int64_t>(std::max<size_t>(masks_to_make, 1)))
      bytes_ = mask_bytes(entry.buffer.get(), layout_);
  }

  // A box keeps its rectangle if the mask shows nothing. False if there is then nothing to cover.
  bool give_mask(Detection& detection, const std::function<bool(guint)>& is_covered) const {
    const bool has_box = !detection.shape.is_only_mask;
    if (!bytes_ || area_.empty()) {
      detection.has_bad_mask = !has_box || !(has_no_cells_ || bytes_);
      return true;
    }
    const bool is_deep = layout_.format != GST_VIDEO_FORMAT_GRAY8;
    const size_t low = layout_.format == GST_VIDEO_FORMAT_GRAY16_BE ? 1 : 0;
    std::vector<uint8_t> coverage_of(is_deep ? 1 << 16 : 1 << 8);
    for (guint id = 0; id < coverage_of.size(); ++id) coverage_of[id] = is_covered(id) ? 255 : 0;
    const std::vector<uint8_t>& ids = *bytes_;
    std::vector<uint8_t> cells(Rect::of(layout_.size).area());
    for (size_t i = 0; i < cells.size(); ++i)
      cells[i] = coverage_of[is_deep ? ids[2 * i + low] | ids[2 * i + 1 - low] << 8 : ids[i]];
    const auto mask = std::make_shared<Mask>(layout_.size, std::move(cells));
    if (mask->used().empty()) return has_box;
    detection.shape.mask = {mask, area_};
    return true;
  }

 private:
  Box area_;
  MaskLayout layout_{};
  bool has_no_cells_ = false;
  std::optional<std::vector<uint8_t>> bytes_;
};

// What a segmentation is of, and whether each of them has the region at its own index.
std::pair<Detections, bool> owners_of(const Entry& entry, const SegmentationEntry& segmentation,
                                      std::set<guint>& objects_done) {
  const auto paired = [&](GstAnalyticsMtdType type) {
    return related_to(entry, type, GST_ANALYTICS_REL_TYPE_N_TO_N);
  };
  const size_t regions = segmentation.regions.size();
  Detections owners;
  for (const Entry& object : related_to(entry, gst_analytics_od_mtd_get_mtd_type())) {
    owners.push_back(object_detection(object));
    objects_done.insert(object.id);
  }
  if (!owners.empty())
    return {owners, regions > 1 && owners.size() == regions &&
                        paired(gst_analytics_od_mtd_get_mtd_type()).size() == regions};
  for (Entry classes : paired(gst_analytics_cls_mtd_get_mtd_type())) {
    if (!owners.empty() || gst_analytics_cls_mtd_get_length(&classes) != regions) continue;
    for (size_t i = 0; i < regions; ++i) owners.push_back(class_at(classes, i));
  }
  const bool by_index = !owners.empty();
  if (!by_index) owners.push_back(likeliest_class(entry));
  for (Detection& each : owners) each.shape = {.box = segmentation.area, .is_only_mask = true};
  return {owners, by_index};
}

void read_segmentation(const Entry& entry, Detections& detections, std::set<guint>& objects_done) {
  const SegmentationEntry segmentation(entry);
  std::pair<Detections, bool> found = owners_of(entry, segmentation, objects_done);
  Detections& owners = found.first;
  const bool by_index = found.second;
  const RegionMap map(segmentation, owners.size());
  // 0 is the background. Where no other region is declared, any other id is the object.
  std::set<guint> declared(segmentation.regions.begin(), segmentation.regions.end());
  declared.erase(0);
  for (size_t i = 0; i < owners.size(); ++i) {
    const auto is_covered = [&](guint id) {
      return by_index ? id == segmentation.regions[i]
                      : id != 0 && (declared.empty() || declared.contains(id));
    };
    if (map.give_mask(owners[i], is_covered)) detections.push_back(std::move(owners[i]));
  }
}
#endif

}  // namespace

void read_analytics(GstBuffer* buffer, Detections& detections) {
  GstAnalyticsRelationMeta* meta = gst_buffer_get_analytics_relation_meta(buffer);
  if (meta == nullptr) return;
  std::set<guint> objects_done;
#if CLVIDEO_HAS_SEGMENTATION
  for (const Entry& each : entries_of(meta, gst_analytics_segmentation_mtd_get_mtd_type()))
    read_segmentation(each, detections, objects_done);
#endif
  for (const Entry& each : entries_of(meta, gst_analytics_od_mtd_get_mtd_type())) {
    if (!objects_done.contains(each.id))
      detections.emplace_back(object_detection(each)).id = static_cast<int>(each.id);
  }
}

}  // namespace clvideo
