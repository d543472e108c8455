#include "elements/light.hpp"

#include "memory/holders.hpp"
#include "plan/error.hpp"
#include "plan/text.hpp"

namespace clvideo {
namespace {

// These are one curve under four names.
GstVideoTransferFunction canonical(GstVideoTransferFunction curve) {
  const bool is_709 = curve == GST_VIDEO_TRANSFER_BT601 || curve == GST_VIDEO_TRANSFER_BT2020_10 ||
                      curve == GST_VIDEO_TRANSFER_BT2020_12;
  return is_709 ? GST_VIDEO_TRANSFER_BT709 : curve;
}

bool changes_curve(const GstVideoColorimetry& from, const GstVideoColorimetry& to) {
  return from.transfer != GST_VIDEO_TRANSFER_UNKNOWN && to.transfer != GST_VIDEO_TRANSFER_UNKNOWN &&
         canonical(from.transfer) != canonical(to.transfer);
}

bool changes_primaries(const GstVideoColorimetry& from, const GstVideoColorimetry& to) {
  return from.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN &&
         to.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN &&
         gst_video_color_primaries_is_equivalent(from.primaries, to.primaries) == FALSE;
}

bool is_hdr(GstVideoTransferFunction curve) {
  return curve == GST_VIDEO_TRANSFER_SMPTE2084 || curve == GST_VIDEO_TRANSFER_ARIB_STD_B67;
}

Primaries primaries_of(const GstVideoColorimetry& colorimetry) {
  const GstVideoColorPrimariesInfo& p = *gst_video_color_primaries_get_info(colorimetry.primaries);
  return {{p.Rx, p.Ry}, {p.Gx, p.Gy}, {p.Bx, p.By}, {p.Wx, p.Wy}};
}

}  // namespace

bool changes_light(const GstVideoColorimetry& from, const GstVideoColorimetry& to) {
  return changes_curve(from, to) || changes_primaries(from, to);
}

bool needs_tone_mapping(const GstVideoColorimetry& from, const GstVideoColorimetry& to) {
  return changes_curve(from, to) && (is_hdr(from.transfer) || is_hdr(to.transfer));
}

std::shared_ptr<const LightPath> light_path(const GstVideoColorimetry& from,
                                            const GstVideoColorimetry& to) {
  if (needs_tone_mapping(from, to)) {
    throw Error(
        Failure::unsupported,
        text("Going from colorimetry ", StringPtr(gst_video_colorimetry_to_string(&from)).get(),
             " to ", StringPtr(gst_video_colorimetry_to_string(&to)).get(),
             " changes an HDR transfer curve, which takes tone mapping. Leave colorimetry out of "
             "the output caps, or tone-map in another element."));
  }
  if (from.transfer == GST_VIDEO_TRANSFER_UNKNOWN && !changes_primaries(from, to)) return nullptr;
  const GstVideoTransferFunction last = changes_curve(from, to) ? to.transfer : from.transfer;
  auto path = std::make_shared<LightPath>(
      [&](double value) { return gst_video_transfer_function_decode(from.transfer, value); },
      [&](double value) { return gst_video_transfer_function_encode(last, value); });
  if (changes_primaries(from, to)) path->change_gamut(primaries_of(from), primaries_of(to));
  return path;
}

}  // namespace clvideo
