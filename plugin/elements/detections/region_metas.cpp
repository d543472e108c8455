#include "elements/detections/region_metas.hpp"

#include <gst/video/video.h>

#include "elements/detections/movers.hpp"
#include "elements/detections/stamp.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

struct ExtraRegionsMeta {
  GstMeta meta;
  ExtraRegions* extra;
};

ExtraRegions*& extra_in(GstMeta* meta) {
  return reinterpret_cast<ExtraRegionsMeta*>(meta)->extra;
}

// How another element says that it has moved the picture.
struct StatedMove {
  Affine map;
  const GstVideoInfo* from = nullptr;
  const GstVideoInfo* to = nullptr;
  bool may_hide_borders = false;
};

std::optional<StatedMove> stated_move(GQuark kind, gpointer data) {
  if (GST_META_TRANSFORM_IS_COPY(kind)) return StatedMove{};
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE(kind)) {
    const auto [from, to] = *static_cast<GstVideoMetaTransform*>(data);
    return StatedMove{{.xx = 1.0 * to->width / from->width, .yy = 1.0 * to->height / from->height},
                      from,
                      to,
                      changes_shape(*from, *to)};
  }
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(kind)) {
    const auto& move = *static_cast<GstVideoMetaTransformMatrix*>(data);
    const auto& [across, down, unused] = move.matrix;
    return StatedMove{Affine::shift(move.out_rectangle.x, move.out_rectangle.y)
                          .after({across[0], across[1], across[2], down[0], down[1], down[2]})
                          .after(Affine::shift(-move.in_rectangle.x, -move.in_rectangle.y)),
                      move.in_info, move.out_info};
  }
#endif
  return std::nullopt;
}

// GStreamer rounds an ROI meta's corner and size down.
ExtraRegions::RoiKey moved_key(const ExtraRegions::RoiKey& key, const Affine& map) {
  const auto [type, left, right, top, bottom] = key;
  const Box box = map(Box::of({{left, right}, {top, bottom}}));
  const auto down = [](double length) {
    return static_cast<int>(std::clamp(length + 1e-6, -1e9, 1e9));
  };
  return ExtraRegions::key(
      type, Rect::at({down(box.x), down(box.y)}, {down(box.width), down(box.height)}));
}

ExtraRegions moved_regions(const ExtraRegions& extra, const StatedMove& move) {
  if (move.from == nullptr) return extra;
  ExtraRegions moved{{}, extra.others, extra.mark};
  for (Detection& each : moved.others) each.shape = each.shape.mapped(move.map);
  for (auto [key, each] : extra.behind_rois) {
    each.shape = each.shape.mapped(move.map);
    moved.behind_rois.emplace(moved_key(key, move.map), std::move(each));
  }
  // A mark that did not fit before must not fit now.
  if (moved.mark) {
    const bool fits = moved.mark->frame == Size{move.from->width, move.from->height};
    moved.mark->frame = fits ? Size{move.to->width, move.to->height} : Size{};
  }
  return moved;
}

gboolean carry_extra_regions(GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark kind,
                             gpointer data) {
  const std::optional<StatedMove> move = stated_move(kind, data);
  if (!move || !std::isnormal(move->map.determinant())) return FALSE;
  return guard<gboolean>(nullptr, FALSE, [&] {
    const ExtraRegions& extra = *extra_in(meta);
    if (move->may_hide_borders && (extra.mark || !extra.others.empty()))
      mark_unknown(to, kLostFraming);
    add_extra_regions(to, moved_regions(extra, *move));
    return TRUE;
  });
}

const GstMetaInfo* extra_regions_info() {
  static const GstMetaInfo* const info = [] {
    std::array<const gchar*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                     GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
    return gst_meta_register(
        gst_meta_api_type_register("GstClvideoRegionsMetaAPI", tags.data()),
        "GstClvideoRegionsMeta", sizeof(ExtraRegionsMeta),
        [](GstMeta* meta, gpointer extra, GstBuffer*) -> gboolean {
          extra_in(meta) = static_cast<ExtraRegions*>(extra);
          return TRUE;
        },
        [](GstMeta* meta, GstBuffer*) { delete extra_in(meta); }, carry_extra_regions);
  }();
  return info;
}

const GstMetaInfo* unknown_info() {
  static const GstMetaInfo* const info = [] {
    std::array<const gchar*, 1> no_tags{};
    return gst_meta_register_custom("GstClvideoUnknownMeta", no_tags.data(), nullptr, nullptr,
                                    nullptr);
  }();
  return info;
}

GstStructure* fields_of(GstMeta* custom) {
  return gst_custom_meta_get_structure(reinterpret_cast<GstCustomMeta*>(custom));
}

}  // namespace

void register_region_metas() {
  extra_regions_info();
  unknown_info();
  register_stamp_meta();
}

bool is_extra_regions_meta(const GstMeta* meta) {
  return meta->info == extra_regions_info();
}

const ExtraRegions* extra_regions_of(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, extra_regions_info()->api);
  return meta != nullptr ? extra_in(meta) : nullptr;
}

void add_extra_regions(GstBuffer* buffer, ExtraRegions extra) {
  if (extra.behind_rois.empty() && extra.others.empty() && !extra.mark) return;
  if (GstMeta* meta = gst_buffer_get_meta(buffer, extra_regions_info()->api)) {
    extra_in(meta)->behind_rois.merge(extra.behind_rois);
    std::ranges::move(extra.others, std::back_inserter(extra_in(meta)->others));
    if (extra.mark) extra_in(meta)->mark = extra.mark;
  } else {
    gst_buffer_add_meta(buffer, extra_regions_info(), new ExtraRegions(std::move(extra)));
  }
}

void remove_mark(GstBuffer* buffer) {
  if (GstMeta* meta = gst_buffer_get_meta(buffer, extra_regions_info()->api))
    extra_in(meta)->mark.reset();
}

void mark_unknown(GstBuffer* buffer, const Doubt& reason) {
  if (unknown_mark_of(buffer)) return;
  gst_structure_set(fields_of(gst_buffer_add_meta(buffer, unknown_info(), nullptr)), "reason",
                    G_TYPE_STRING, StringPtr(g_utf8_make_valid(reason.c_str(), -1)).get(), nullptr);
}

std::optional<Doubt> unknown_mark_of(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, unknown_info()->api);
  if (meta == nullptr) return std::nullopt;
  const char* reason = gst_structure_get_string(fields_of(meta), "reason");
  return reason != nullptr ? reason : "";
}

}  // namespace clvideo
