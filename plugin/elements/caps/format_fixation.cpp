#include "elements/caps/format_fixation.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include "base/geometry.hpp"

namespace clvideo {
namespace {

std::vector<std::string> strings_in(const GstStructure* fields, const char* name) {
  std::vector<std::string> strings;
  const auto add = [&](const GValue* value) {
    if (G_VALUE_HOLDS_STRING(value)) strings.emplace_back(g_value_get_string(value));
  };
  const GValue* value = gst_structure_get_value(fields, name);
  if (value == nullptr) return strings;
  add(value);
  for (guint i = 0; GST_VALUE_HOLDS_LIST(value) && i < gst_value_list_get_size(value); ++i) {
    add(gst_value_list_get_value(value, i));
  }
  return strings;
}

// Ranked as videoconvert ranks them, so that swapping it for clscale keeps a pipeline's formats.
int format_loss(const GstVideoFormatInfo& from, const GstVideoFormatInfo& to) {
  if (from.format == to.format) return 0;
  int loss = 1;
  const auto weigh = [&](unsigned had, unsigned has, int if_less) {
    if (had != has) loss += 1 + (has < had ? if_less : 0);
  };
  constexpr unsigned model =
      GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_GRAY;
  if ((from.flags & model) != (to.flags & model))
    loss += GST_VIDEO_FORMAT_INFO_IS_GRAY(&to) ? 130 : 2;
  weigh(from.bits, to.bits, 4);
  weigh(from.flags & GST_VIDEO_FORMAT_FLAG_ALPHA, to.flags & GST_VIDEO_FORMAT_FLAG_ALPHA, 8);
  weigh(~from.w_sub[1], ~to.w_sub[1], 16);
  weigh(~from.h_sub[1], ~to.h_sub[1], 32);
  weigh(~from.flags & GST_VIDEO_FORMAT_FLAG_PALETTE, ~to.flags & GST_VIDEO_FORMAT_FLAG_PALETTE, 64);
  return loss;
}

int colorimetry_loss(const GstVideoColorimetry& from, const std::string& name,
                     const ColorSettings& light) {
  GstVideoColorimetry to;
  if (gst_video_colorimetry_from_string(&to, name.c_str()) == FALSE) return 32;
  const ColorSettings strict{GammaMode::remap, PrimariesMode::fast};
  return (changes_dynamic_range(from, to) ? 16 : 0) + (changes_color(from, to, light) ? 8 : 0) +
         (changes_color(from, to, strict) ? 4 : 0) + (from.matrix != to.matrix ? 2 : 0) +
         (from.range != to.range ? 1 : 0);
}

GstVideoColorimetry wished_colorimetry(const GstVideoInfo& from, const GstVideoInfo& defaults,
                                       const ColorSettings& light) {
  if (falls_to_sdr(from, defaults, light)) {
    GstVideoColorimetry sdr = defaults.colorimetry;
    if (!GST_VIDEO_INFO_IS_RGB(&defaults)) sdr.matrix = GST_VIDEO_COLOR_MATRIX_BT709;
    sdr.transfer = GST_VIDEO_TRANSFER_BT709;
    sdr.primaries = GST_VIDEO_COLOR_PRIMARIES_BT709;
    return sdr;
  }
  const auto model = [](const GstVideoInfo& info) {
    return info.finfo->flags & (GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_RGB);
  };
  if (model(from) == model(defaults)) return from.colorimetry;
  GstVideoColorimetry wish = defaults.colorimetry;
  if (from.colorimetry.transfer != GST_VIDEO_TRANSFER_UNKNOWN)
    wish.transfer = from.colorimetry.transfer;
  if (from.colorimetry.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
    wish.primaries = from.colorimetry.primaries;
  return wish;
}

}  // namespace

CapsPtr with_closest_format(const GstVideoInfo& from, GstCaps* candidates,
                            const ColorSettings& light) {
  std::pair<int, int> least{G_MAXINT, 0};
  guint best_index = 0;
  std::string best_format;
  for (guint i = 0; i < gst_caps_get_size(candidates); ++i) {
    const GstStructure* fields = gst_caps_get_structure(candidates, i);
    std::vector<int> color_losses;
    for (const std::string& name : strings_in(fields, "colorimetry")) {
      color_losses.push_back(colorimetry_loss(from.colorimetry, name, light));
    }
    const int color_loss = color_losses.empty() ? 0 : std::ranges::min(color_losses);
    std::vector<std::string> formats = strings_in(fields, "format");
    if (formats.empty()) formats.emplace_back(from.finfo->name);
    for (const std::string& name : formats) {
      const GstVideoFormatInfo* format =
          gst_video_format_get_info(gst_video_format_from_string(name.c_str()));
      const std::pair loss{format_loss(*from.finfo, *format), color_loss};
      if (loss >= least) continue;
      least = loss;
      best_index = i;
      best_format = name;
    }
  }
  CapsPtr chosen(gst_caps_copy_nth(candidates, best_index));
  gst_caps_set_simple(chosen.get(), "format", G_TYPE_STRING, best_format.c_str(), nullptr);
  return chosen;
}

void fixate_colors(const GstVideoInfo& from, GstStructure* to, const ColorSettings& light) {
  Size size;
  gst_structure_get(to, "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT, &size.height,
                    nullptr);
  GstVideoInfo defaults;
  if (gst_video_info_set_format(
          &defaults, gst_video_format_from_string(gst_structure_get_string(to, "format")),
          size.width, size.height) == FALSE) {
    return;
  }
  const GstVideoColorimetry wish = wished_colorimetry(from, defaults, light);
  const std::vector<std::string> offered = strings_in(to, "colorimetry");
  if (!offered.empty()) {
    const auto loss = [&](const std::string& name) { return colorimetry_loss(wish, name, light); };
    gst_structure_set(to, "colorimetry", G_TYPE_STRING, std::ranges::min(offered, {}, loss).c_str(),
                      nullptr);
  } else if (const StringPtr name{gst_video_colorimetry_to_string(&wish)}) {
    gst_structure_set(to, "colorimetry", G_TYPE_STRING, name.get(), nullptr);
  }
  GstVideoColorimetry chosen{};
  const char* chosen_name = gst_structure_get_string(to, "colorimetry");
  if (chosen_name != nullptr && gst_video_colorimetry_from_string(&chosen, chosen_name) != FALSE &&
      is_hdr(from.colorimetry) && !is_hdr(chosen)) {
    gst_structure_remove_fields(to, "mastering-display-info", "content-light-level", nullptr);
  }

  const auto is_subsampled = [](const GstVideoInfo& info) {
    return info.finfo->w_sub[1] + info.finfo->h_sub[1] > 0;
  };
  if (!is_subsampled(defaults)) return;
  const StringPtr site(
      gst_video_chroma_site_to_string((is_subsampled(from) ? from : defaults).chroma_site));
  if (!site) return;
  if (gst_structure_has_field(to, "chroma-site") != FALSE) {
    gst_structure_fixate_field_string(to, "chroma-site", site.get());
  } else {
    gst_structure_set(to, "chroma-site", G_TYPE_STRING, site.get(), nullptr);
  }
}

}  // namespace clvideo
