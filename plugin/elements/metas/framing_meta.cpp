#include "elements/metas/framing_meta.hpp"

#include <gst/video/video.h>

#include <cmath>

namespace clvideo {
namespace {

constexpr const char* kName = "GstClvideoFramingMeta";

// Another element's scaling may add borders that it does not tell of, so the meta ends there.
gboolean carry_over(GstBuffer* to, GstCustomMeta* /*meta*/, GstBuffer* from, GQuark kind,
                    gpointer data, gpointer /*user_data*/) {
  const auto keeps_size = [](const GstVideoMetaTransform* scale) {
    return scale->in_info->width == scale->out_info->width &&
           scale->in_info->height == scale->out_info->height;
  };
  const bool holds =
      GST_META_TRANSFORM_IS_COPY(kind) || (GST_VIDEO_META_TRANSFORM_IS_SCALE(kind) &&
                                           keeps_size(static_cast<GstVideoMetaTransform*>(data)));
  const std::optional<FramingRecord> record = holds ? framing_of(from) : std::nullopt;
  if (record) add_framing_meta(to, *record);
  return static_cast<gboolean>(record.has_value());
}

const GstMetaInfo* meta_info() {
  static const GstMetaInfo* const info = [] {
    std::array<const gchar*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                     GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
    return gst_meta_register_custom(kName, tags.data(), carry_over, nullptr, nullptr);
  }();
  return info;
}

}  // namespace

FramingRecord FramingRecord::followed_by(const Framing& framing) const {
  const Box moved = framing.to_output(Box::of(picture));
  const auto whole = [](double edge) {
    return static_cast<int>(std::lround(std::clamp(edge, -1e9, 1e9)));
  };
  const Rect shown{{whole(moved.x), whole(moved.x + moved.width)},
                   {whole(moved.y), whole(moved.y + moved.height)}};
  const Rect left = shown.within(framing.placement);
  return {source, to_source.after(framing.to_input()), left.empty() ? Rect{} : left};
}

void register_framing_meta() {
  meta_info();
}

bool is_framing_meta(const GstMeta* meta) {
  return meta->info == meta_info();
}

std::optional<FramingRecord> framing_of(GstBuffer* buffer) {
  auto* meta = reinterpret_cast<GstCustomMeta*>(gst_buffer_get_meta(buffer, meta_info()->api));
  if (meta == nullptr) return std::nullopt;
  Size source;
  Affine map;
  Position corner;
  Size size;
  const gboolean is_whole = gst_structure_get(
      gst_custom_meta_get_structure(meta), "source-width", G_TYPE_INT, &source.width,
      "source-height", G_TYPE_INT, &source.height, "xx", G_TYPE_DOUBLE, &map.xx, "xy",
      G_TYPE_DOUBLE, &map.xy, "x0", G_TYPE_DOUBLE, &map.x0, "yx", G_TYPE_DOUBLE, &map.yx, "yy",
      G_TYPE_DOUBLE, &map.yy, "y0", G_TYPE_DOUBLE, &map.y0, "picture-x", G_TYPE_INT, &corner.x,
      "picture-y", G_TYPE_INT, &corner.y, "picture-width", G_TYPE_INT, &size.width,
      "picture-height", G_TYPE_INT, &size.height, nullptr);
  // Anybody can write to a custom meta.
  const auto is_sane = [](double number) { return std::abs(number) <= 1e9; };
  if (is_whole == FALSE || Rect::of(source).empty() || !(std::abs(map.determinant()) > 1e-30) ||
      !std::ranges::all_of(std::initializer_list<double>{map.xx, map.xy, map.x0, map.yx, map.yy,
                                                         map.y0, 1.0 * corner.x, 1.0 * corner.y,
                                                         1.0 * size.width, 1.0 * size.height},
                           is_sane))
    return std::nullopt;
  return FramingRecord{source, map, Rect::at(corner, size)};
}

void add_framing_meta(GstBuffer* buffer, const FramingRecord& record) {
  const auto& [source, map, picture] = record;
  auto* meta = reinterpret_cast<GstCustomMeta*>(gst_buffer_add_meta(buffer, meta_info(), nullptr));
  gst_structure_set(gst_custom_meta_get_structure(meta), "source-width", G_TYPE_INT, source.width,
                    "source-height", G_TYPE_INT, source.height, "xx", G_TYPE_DOUBLE, map.xx, "xy",
                    G_TYPE_DOUBLE, map.xy, "x0", G_TYPE_DOUBLE, map.x0, "yx", G_TYPE_DOUBLE, map.yx,
                    "yy", G_TYPE_DOUBLE, map.yy, "y0", G_TYPE_DOUBLE, map.y0, "picture-x",
                    G_TYPE_INT, picture.x.begin, "picture-y", G_TYPE_INT, picture.y.begin,
                    "picture-width", G_TYPE_INT, picture.x.size(), "picture-height", G_TYPE_INT,
                    picture.y.size(), nullptr);
}

}  // namespace clvideo
