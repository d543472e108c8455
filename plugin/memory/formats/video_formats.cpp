#include "memory/formats/video_formats.hpp"

#include <map>
#include <span>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"
#include "pipeline/holders.hpp"
#include "plan/operand.hpp"

namespace clvideo {
namespace {

struct NativeFormats {
  std::string_view names;
  // Given only for samples in the high bits of their words, where GstVideoFormatInfo has the
  // components' places in a pixel wrong.
  std::optional<std::array<int, 4>> high_bit_places;
};

// Any format whose components each have a byte or a little-endian word to themselves can go here.
// By name, so that formats newer than the headers need no version checks.
constexpr std::array<NativeFormats, 14> kNativeFormats{{
    {"GRAY8 GRAY10_LE16 GRAY16_LE"},
    {"NV12 NV21 NV16 NV61 NV24 AV12"},
    {"I420 YV12 Y42B Y444 Y41B YUV9 YVU9 A420 A422 A444"},
    {"YUY2 UYVY YVYU VYUY AYUV VUYA v308 IYU2"},
    {"RGBA BGRA ARGB ABGR RGBx BGRx xRGB xBGR RGB BGR"},
    {"RGBP BGRP GBR GBRA"},
    {"I420_10LE I422_10LE Y444_10LE A420_10LE A422_10LE A444_10LE"},
    {"I420_12LE I422_12LE Y444_12LE A420_12LE A422_12LE A444_12LE"},
    {"Y444_16LE A420_16LE A422_16LE A444_16LE"},
    {"GBR_10LE GBR_12LE GBR_16LE GBRA_10LE GBRA_12LE"},
    {"RGBA64_LE BGRA64_LE ARGB64_LE ABGR64_LE ARGB64 AYUV64"},
    {"P010_10LE P012_LE P016_LE", {{0, 0, 1}}},
    {"Y210 Y212_LE Y216_LE", {{0, 1, 3}}},
    {"Y412_LE Y416_LE", {{1, 0, 2, 3}}},
}};

const NativeFormats* native_row(GstVideoFormat format) {
  static const auto rows = [] {
    std::map<GstVideoFormat, const NativeFormats*> known;
    for (const NativeFormats& row : kNativeFormats) {
      for (const std::string_view name : split(row.names, ' ')) {
        known[gst_video_format_from_string(std::string(name).c_str())] = &row;
      }
    }
    known.erase(GST_VIDEO_FORMAT_UNKNOWN);
    return known;
  }();
  const auto found = rows.find(format);
  return found == rows.end() ? nullptr : found->second;
}

PixelFormat pixel_format_of(const GstVideoFormatInfo& stored) {
  const NativeFormats* native = native_row(stored.format);
  // A palette's indices say nothing of the colours that they unpack to.
  const GstVideoFormatInfo& info = GST_VIDEO_FORMAT_INFO_HAS_PALETTE(&stored)
                                       ? *gst_video_format_get_info(stored.unpack_format)
                                       : stored;
  PixelFormat format{.type = info.depth[0] > 8 ? SampleType::u16 : SampleType::u8,
                     .has_alpha = info.n_components == 4};
  if (GST_VIDEO_FORMAT_INFO_IS_YUV(&info)) format.model = ColorModel::yuv;
  if (GST_VIDEO_FORMAT_INFO_IS_RGB(&info)) format.model = ColorModel::rgb;

  const int count = format.model == ColorModel::gray ? 1 : 3 + static_cast<int>(format.has_alpha);
  int unused_offset = 0 + 1 + 2 + 3;
  for (int index = 0; index < count; ++index) {
    Component component{.plane = index,
                        .sub_x = 1 << info.w_sub[index],
                        .sub_y = 1 << info.h_sub[index],
                        .depth = static_cast<int>(info.depth[index])};
    if (native != nullptr) {
      component.plane = static_cast<int>(info.plane[index]);
      component.offset = static_cast<int>(info.poffset[index]) / bytes_of(format.type);
      component.step = info.pixel_stride[index] / bytes_of(format.type);
      if (const auto& places = native->high_bit_places) {
        component.offset = places->at(index);
        component.shift = 16 - component.depth;
      }
    }
    if (packing_of(stored.format) == Packing::on_device && index > 0) {
      component.plane = 1;
      component.offset = index - 1;
      component.step = 2;
    }
    unused_offset -= component.offset;
    format.components.at(index) = component;
  }
  // The x of RGBx goes along with its neighbours, so that pixels move whole.
  if (auto padding = format.components[0]; count == 3 && padding && padding->step == 4) {
    padding->offset = unused_offset;
    format.components[kAlpha] = padding;
  }
  return format;
}

}  // namespace

bool is_native(GstVideoFormat format) {
  return native_row(format) != nullptr;
}

Packing packing_of(GstVideoFormat format) {
  if (is_native(format)) return Packing::none;
  return format == GST_VIDEO_FORMAT_v210 ? Packing::on_device : Packing::on_host;
}

std::vector<GstVideoFormat> supported_formats() {
  guint count = 0;
  const GstVideoFormat* all = gst_video_formats_raw(&count);
  std::vector<GstVideoFormat> formats;
  for (const GstVideoFormat format : std::span(all, count)) {
    const GstVideoFormatInfo* info = gst_video_format_get_info(format);
    if (info->unpack_func != nullptr && info->pack_func != nullptr) formats.push_back(format);
  }
  return formats;
}

Picture picture_of(const GstVideoInfo& info) {
  Picture picture{.format = pixel_format_of(*info.finfo),
                  .size = {info.width, info.height},
                  .cosited_x = (info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
                  .cosited_y = (info.chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0};
  const bool is_yuv = picture.format.model == ColorModel::yuv;
  picture.color.full_range = is_yuv ? info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255
                                    : info.colorimetry.range != GST_VIDEO_COLOR_RANGE_16_235;
  ColorSpace& color = picture.color;
  if (gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &color.kr, &color.kb) == FALSE) {
    color = {.full_range = color.full_range};
  }
  if (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED) picture.scan = Scan::interleaved;
  if (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_ALTERNATE) picture.scan = Scan::top_field;
  if (packing_of(info.finfo->format) == Packing::on_device) picture.packed_at.emplace();
  return picture;
}

bool has_room_for_spare_chroma_row(const GstVideoInfo& info) {
  const GstVideoFormatInfo& format = *info.finfo;
  if (format.h_sub[1] == 0 || GST_VIDEO_FORMAT_INFO_IS_TILED(&format)) return false;
  const size_t rows = GST_VIDEO_INFO_COMP_HEIGHT(&info, 1);
  const auto has_room = [&](guint plane) {
    size_t end = info.size;
    for (const gsize offset : std::span(info.offset, format.n_planes)) {
      if (offset > info.offset[plane]) end = std::min(end, offset);
    }
    return info.stride[plane] > 0 && info.offset[plane] + (rows + 1) * info.stride[plane] <= end;
  };
  return rows % 2 == 1 && has_room(format.plane[1]) && has_room(format.plane[2]);
}

FrameLayout layout_of(const GstVideoInfo& info, const Picture& picture) {
  FrameLayout layout{.size = info.size};
  for (const PlaneShape& shape : stored_shapes(picture)) {
    const size_t plane = layout.planes.size();
    layout.planes.push_back({shape, info.offset[plane], info.stride[plane]});
  }
  return layout;
}

Size size_in(const GstCaps* caps) {
  const GstStructure* fields = gst_caps_get_structure(caps, 0);
  Size size{1, 1};
  gst_structure_get(fields, "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT, &size.height,
                    nullptr);
  return size;
}

GstVideoColorimetry stated_colorimetry(const GstCaps* caps, const GstVideoInfo& info,
                                       GstVideoColorimetry guess) {
  const char* name = gst_structure_get_string(gst_caps_get_structure(caps, 0), "colorimetry");
  GstVideoColorimetry stated{};
  if (name == nullptr || gst_video_colorimetry_from_string(&stated, name) == FALSE) return guess;
  if (GST_VIDEO_INFO_IS_RGB(&info)) stated.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  // Tags that were made for RGB say nothing about these samples.
  if (stated.matrix == GST_VIDEO_COLOR_MATRIX_RGB && !GST_VIDEO_INFO_IS_RGB(&info)) return guess;
  if (stated.matrix != GST_VIDEO_COLOR_MATRIX_UNKNOWN || !GST_VIDEO_INFO_IS_YUV(&info))
    return stated;
  if (stated.range != GST_VIDEO_COLOR_RANGE_UNKNOWN) guess.range = stated.range;
  if (stated.transfer != GST_VIDEO_TRANSFER_UNKNOWN) guess.transfer = stated.transfer;
  if (stated.primaries != GST_VIDEO_COLOR_PRIMARIES_UNKNOWN) guess.primaries = stated.primaries;
  if (stated.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020)
    guess.matrix = GST_VIDEO_COLOR_MATRIX_BT2020;
  return guess;
}

GstVideoInfo video_info_of(const GstCaps* caps) {
  check_frame_size(size_in(caps));
  GstVideoInfo info;
  if (gst_video_info_from_caps(&info, caps) == FALSE) {
    throw Error(Failure::unsupported,
                text("The caps ", StringPtr(gst_caps_to_string(caps)).get(),
                     " do not describe raw video. Give them a format, a width and a height."));
  }
  info.colorimetry = stated_colorimetry(caps, info, info.colorimetry);
  // GStreamer 1.22 puts its default in place of the caps' own siting.
  if (const char* site = gst_structure_get_string(gst_caps_get_structure(caps, 0), "chroma-site")) {
    info.chroma_site = gst_video_chroma_site_from_string(site);
  }
  if (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_FIELDS) {
    throw Error(Failure::unsupported,
                "interlace-mode=fields is not supported. Use interleaved, mixed or alternate.");
  }
  return info;
}

}  // namespace clvideo
