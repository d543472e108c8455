#include "elements/caps/colorimetry.hpp"

#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "pipeline/holders.hpp"
#include "plan/color/tone_map.hpp"

namespace clvideo {
namespace {

// The first four are one curve under four names. Screens show sRGB as they show those.
GstVideoTransferFunction canonical(GstVideoTransferFunction curve, GammaMode mode) {
  const bool is_709 = curve == GST_VIDEO_TRANSFER_BT601 || curve == GST_VIDEO_TRANSFER_BT2020_10 ||
                      curve == GST_VIDEO_TRANSFER_BT2020_12 ||
                      (curve == GST_VIDEO_TRANSFER_SRGB && mode == GammaMode::automatic);
  return is_709 ? GST_VIDEO_TRANSFER_BT709 : curve;
}

bool differ(GstVideoTransferFunction from, GstVideoTransferFunction to, GammaMode mode) {
  return from != GST_VIDEO_TRANSFER_UNKNOWN && to != GST_VIDEO_TRANSFER_UNKNOWN &&
         canonical(from, mode) != canonical(to, mode);
}

bool changes_curve(const GstVideoColorimetry& from, const GstVideoColorimetry& to, GammaMode mode) {
  return changes_dynamic_range(from, to) ||
         (mode != GammaMode::none && differ(from.transfer, to.transfer, mode));
}

bool is_near_709(GstVideoColorPrimaries primaries) {
  return primaries == GST_VIDEO_COLOR_PRIMARIES_BT709 ||
         primaries == GST_VIDEO_COLOR_PRIMARIES_BT470BG ||
         gst_video_color_primaries_is_equivalent(primaries, GST_VIDEO_COLOR_PRIMARIES_SMPTE170M) !=
             FALSE;
}

bool changes_primaries(GstVideoColorPrimaries from, GstVideoColorPrimaries to, PrimariesMode mode) {
  if (mode == PrimariesMode::none ||
      (mode == PrimariesMode::automatic && is_near_709(from) && is_near_709(to))) {
    return false;
  }
  return from != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN && to != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN &&
         gst_video_color_primaries_is_equivalent(from, to) == FALSE;
}

Primaries primaries_of(GstVideoColorPrimaries primaries) {
  const GstVideoColorPrimariesInfo& p = *gst_video_color_primaries_get_info(primaries);
  return {{p.Rx, p.Ry}, {p.Gx, p.Gy}, {p.Bx, p.By}, {p.Wx, p.Wy}};
}

HdrCurve hdr_curve_of(const GstVideoColorimetry& colorimetry) {
  return colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? HdrCurve::pq : HdrCurve::hlg;
}

// Screens show video's usual curves as a power of 2.4.
constexpr double kScreenGamma = 2.4;

bool has_usual_curve(const GstVideoColorimetry& colorimetry) {
  return canonical(colorimetry.transfer, GammaMode::automatic) == GST_VIDEO_TRANSFER_BT709;
}

ColorTransform path_into_hdr(const GstVideoColorimetry& from, const GstVideoColorimetry& to,
                             const ColorSettings& settings) {
  ColorTransform path = into_hdr(hdr_curve_of(to), settings.sdr_white, [&](double value) {
    return has_usual_curve(from) ? std::pow(value, kScreenGamma)
                                 : gst_video_transfer_function_decode(from.transfer, value);
  });
  if (changes_primaries(from.primaries, to.primaries, settings.primaries))
    path.change_gamut(primaries_of(from.primaries), primaries_of(to.primaries));
  return path;
}

ColorTransform tone_path(const GstVideoColorimetry& from, const GstVideoColorimetry& to,
                         const ColorSettings& settings, double stated_peak) {
  const auto refuse = [&](const char* reason) {
    return Error(
        Failure::unsupported,
        text("Going from colorimetry ", StringPtr(gst_video_colorimetry_to_string(&from)).get(),
             " to ", StringPtr(gst_video_colorimetry_to_string(&to)).get(), reason));
  };
  if (is_hdr(to) && !is_hdr(from) && settings.makes_hdr) return path_into_hdr(from, to, settings);
  if (is_hdr(to)) {
    throw refuse(
        " would make an HDR transfer curve, and tone mapping only goes from HDR to SDR. Leave "
        "colorimetry out of the output caps.");
  }
  if (!settings.tone_map) {
    throw refuse(
        " takes tone mapping, and tone-map is false. Set it to true, or leave colorimetry out of "
        "the output caps.");
  }
  const auto from_linear = [&](double light) {
    return has_usual_curve(to) ? std::pow(light, 1 / kScreenGamma)
                               : gst_video_transfer_function_encode(to.transfer, light);
  };
  ColorTransform path = tone_mapping(hdr_curve_of(from),
                                     settings.source_peak > 0 ? settings.source_peak : stated_peak,
                                     settings.sdr_white, from_linear);
  const GstVideoColorPrimaries source = from.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN
                                            ? GST_VIDEO_COLOR_PRIMARIES_BT2020
                                            : from.primaries;
  const bool changes = changes_primaries(source, to.primaries, settings.primaries);
  path.change_gamut(primaries_of(source), primaries_of(changes ? to.primaries : source));
  return path;
}

}  // namespace

bool is_hdr(const GstVideoColorimetry& colorimetry) {
  return colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ||
         colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

bool falls_to_sdr(const GstVideoInfo& from, const GstVideoInfo& to, const ColorSettings& settings) {
  const bool leaves_yuv = GST_VIDEO_INFO_IS_YUV(&from) && !GST_VIDEO_INFO_IS_YUV(&to);
  return settings.tone_map && is_hdr(from.colorimetry) && to.finfo->depth[0] <= 8 &&
         (from.finfo->depth[0] > 8 || leaves_yuv);
}

bool changes_dynamic_range(const GstVideoColorimetry& from, const GstVideoColorimetry& to) {
  return (is_hdr(from) || is_hdr(to)) && differ(from.transfer, to.transfer, GammaMode::remap);
}

bool changes_color(const GstVideoColorimetry& from, const GstVideoColorimetry& to,
                   const ColorSettings& settings) {
  return changes_curve(from, to, settings.gamma) ||
         changes_primaries(from.primaries, to.primaries, settings.primaries);
}

StatedPeak::StatedPeak(const GstCaps* caps, const GstVideoColorimetry& colorimetry) {
  // A mastering display says nothing of how bright HLG gets on ours.
  if (colorimetry.transfer == GST_VIDEO_TRANSFER_ARIB_STD_B67) {
    nits = kHlgDisplay;
    return;
  }
  // No display is dimmer, and PQ goes no brighter.
  constexpr double least = 10;
  constexpr double most = 10000;
  constexpr double mastering_unit = 1e-4;
  GstVideoContentLightLevel content{};
  GstVideoMasteringDisplayInfo display{};
  const bool has_content = gst_video_content_light_level_from_caps(&content, caps) != FALSE;
  const bool has_display = gst_video_mastering_display_info_from_caps(&display, caps) != FALSE;
  const auto accepts = [&](const char* field, bool is_read, double stated) {
    const bool is_sane = is_read && stated >= least && stated <= most;
    // 0 is how both say that they do not know.
    if (!is_sane && (!is_read || stated != 0) &&
        gst_structure_has_field(gst_caps_get_structure(caps, 0), field) != FALSE) {
      complaint += text("The caps' ", field, " gives no peak from ", least, " to ", most,
                        " nits, so it is ignored. ");
    }
    if (is_sane) nits = stated;
    return is_sane;
  };
  if (!accepts("content-light-level", has_content, content.max_content_light_level))
    accepts("mastering-display-info", has_display,
            mastering_unit * display.max_display_mastering_luminance);
  if (!complaint.empty()) complaint += text("Set source-peak if ", nits, " is wrong.");
}

std::shared_ptr<const ColorTransform> color_transform(const GstVideoColorimetry& from,
                                                      const GstVideoColorimetry& to,
                                                      const ColorSettings& settings,
                                                      double stated_peak) {
  if (changes_dynamic_range(from, to))
    return std::make_shared<ColorTransform>(tone_path(from, to, settings, stated_peak));
  const bool new_gamut = changes_primaries(from.primaries, to.primaries, settings.primaries);
  if (from.transfer == GST_VIDEO_TRANSFER_UNKNOWN && !new_gamut) return nullptr;
  const GstVideoTransferFunction last =
      changes_curve(from, to, settings.gamma) ? to.transfer : from.transfer;
  auto path = std::make_shared<ColorTransform>(
      [&](double value) { return gst_video_transfer_function_decode(from.transfer, value); },
      [&](double value) { return gst_video_transfer_function_encode(last, value); });
  if (new_gamut) path->change_gamut(primaries_of(from.primaries), primaries_of(to.primaries));
  return path;
}

}  // namespace clvideo
