#include "elements/regions/region_metas.hpp"

#include <gst/video/video.h>

#include "memory/reporter.hpp"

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
std::optional<Affine> stated_move(GQuark kind, gpointer data) {
  if (GST_META_TRANSFORM_IS_COPY(kind)) return Affine{};
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE(kind)) {
    const auto [from, to] = *static_cast<GstVideoMetaTransform*>(data);
    return Affine{.xx = 1.0 * to->width / from->width, .yy = 1.0 * to->height / from->height};
  }
#if GST_CHECK_VERSION(1, 28, 0)
  if (GST_VIDEO_META_TRANSFORM_IS_MATRIX(kind)) {
    const auto& move = *static_cast<GstVideoMetaTransformMatrix*>(data);
    const auto& [across, down, unused] = move.matrix;
    return Affine::shift(move.out_rectangle.x, move.out_rectangle.y)
        .after({across[0], across[1], across[2], down[0], down[1], down[2]})
        .after(Affine::shift(-move.in_rectangle.x, -move.in_rectangle.y));
  }
#endif
  return std::nullopt;
}

gboolean carry_extra_regions(GstBuffer* to, GstMeta* meta, GstBuffer* /*from*/, GQuark kind,
                             gpointer data) {
  const std::optional<Affine> move = stated_move(kind, data);
  if (!move || !std::isnormal(move->determinant())) return FALSE;
  return guard<gboolean>(nullptr, FALSE, [&] {
    ExtraRegions moved = *extra_in(meta);
    if (*move != Affine{}) moved.behind_rois.clear();
    for (Detection& each : moved.others) each.shape = each.shape.mapped(*move);
    add_extra_regions(to, std::move(moved));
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
}

bool is_extra_regions_meta(const GstMeta* meta) {
  return meta->info == extra_regions_info();
}

const ExtraRegions* extra_regions_of(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, extra_regions_info()->api);
  return meta != nullptr ? extra_in(meta) : nullptr;
}

void add_extra_regions(GstBuffer* buffer, ExtraRegions extra) {
  if (extra.behind_rois.empty() && extra.others.empty()) return;
  if (GstMeta* meta = gst_buffer_get_meta(buffer, extra_regions_info()->api)) {
    extra_in(meta)->behind_rois.merge(extra.behind_rois);
    std::ranges::move(extra.others, std::back_inserter(extra_in(meta)->others));
  } else {
    gst_buffer_add_meta(buffer, extra_regions_info(), new ExtraRegions(std::move(extra)));
  }
}

void mark_unknown(GstBuffer* buffer, Unknown reason) {
  if (unknown_mark_of(buffer)) return;
  gst_structure_set(fields_of(gst_buffer_add_meta(buffer, unknown_info(), nullptr)), "reason",
                    G_TYPE_INT, static_cast<int>(reason), nullptr);
}

std::optional<Unknown> unknown_mark_of(GstBuffer* buffer) {
  GstMeta* meta = gst_buffer_get_meta(buffer, unknown_info()->api);
  if (meta == nullptr) return std::nullopt;
  int reason = 0;
  gst_structure_get_int(fields_of(meta), "reason", &reason);
  return static_cast<Unknown>(reason);
}

}  // namespace clvideo
