#include "media/frames.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>

namespace clvideo::command {
namespace {

// They have their planes in the same order in both libraries.
const std::map<int, GstVideoFormat> kSharedFormats{
    {AV_PIX_FMT_YUV420P, GST_VIDEO_FORMAT_I420},
    {AV_PIX_FMT_YUVJ420P, GST_VIDEO_FORMAT_I420},
    {AV_PIX_FMT_YUV422P, GST_VIDEO_FORMAT_Y42B},
    {AV_PIX_FMT_YUVJ422P, GST_VIDEO_FORMAT_Y42B},
    {AV_PIX_FMT_YUV444P, GST_VIDEO_FORMAT_Y444},
    {AV_PIX_FMT_YUVJ444P, GST_VIDEO_FORMAT_Y444},
    {AV_PIX_FMT_YUV411P, GST_VIDEO_FORMAT_Y41B},
    {AV_PIX_FMT_YUV420P10LE, GST_VIDEO_FORMAT_I420_10LE},
    {AV_PIX_FMT_YUV422P10LE, GST_VIDEO_FORMAT_I422_10LE},
    {AV_PIX_FMT_YUV444P10LE, GST_VIDEO_FORMAT_Y444_10LE},
    {AV_PIX_FMT_YUV420P12LE, GST_VIDEO_FORMAT_I420_12LE},
    {AV_PIX_FMT_YUV422P12LE, GST_VIDEO_FORMAT_I422_12LE},
    {AV_PIX_FMT_YUV444P12LE, GST_VIDEO_FORMAT_Y444_12LE},
    {AV_PIX_FMT_NV12, GST_VIDEO_FORMAT_NV12},
    {AV_PIX_FMT_YUYV422, GST_VIDEO_FORMAT_YUY2},
    {AV_PIX_FMT_UYVY422, GST_VIDEO_FORMAT_UYVY},
    {AV_PIX_FMT_GBRP, GST_VIDEO_FORMAT_GBR},
    {AV_PIX_FMT_RGB24, GST_VIDEO_FORMAT_RGB},
    {AV_PIX_FMT_BGR24, GST_VIDEO_FORMAT_BGR},
    {AV_PIX_FMT_BGR0, GST_VIDEO_FORMAT_BGRx},
    {AV_PIX_FMT_RGBA, GST_VIDEO_FORMAT_RGBA},
    {AV_PIX_FMT_BGRA, GST_VIDEO_FORMAT_BGRA},
    {AV_PIX_FMT_RGBA64LE, GST_VIDEO_FORMAT_RGBA64_LE}};

bool is_shared(const AVFrame& frame) {
  return kSharedFormats.contains(frame.format) && frame.linesize[0] > 0;
}

// Other codecs often leave the fourth channel at 0, and mean nothing by it.
bool may_be_transparent(const AVFrame& frame, AVCodecID codec) {
  constexpr std::array codecs{AV_CODEC_ID_PNG,  AV_CODEC_ID_APNG, AV_CODEC_ID_GIF,
                              AV_CODEC_ID_WEBP, AV_CODEC_ID_TIFF, AV_CODEC_ID_PRORES,
                              AV_CODEC_ID_QTRLE};
  return std::ranges::count(codecs, codec) > 0 &&
         (av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format))->flags &
          AV_PIX_FMT_FLAG_ALPHA) != 0;
}

// What was erased keeps its colour under an alpha of 0, and must not show again.
template <typename Code>
void lay_on_black(AVFrame& rgba) {
  for (ptrdiff_t y = 0; y < rgba.height; ++y) {
    auto* pixel = reinterpret_cast<Code*>(rgba.data[0] + y * rgba.linesize[0]);
    for (int x = 0; x < rgba.width; ++x, pixel += 4) {
      for (int c = 0; c < 3; ++c)
        pixel[c] = uint32_t{pixel[c]} * pixel[3] / std::numeric_limits<Code>::max();
    }
  }
}

// FFmpeg takes 8-bit white to just under 16-bit white, so such pixels stay as they are.
AVPixelFormat rgba_for(AVPixelFormat format) {
  const AVPixFmtDescriptor& about = *av_pix_fmt_desc_get(format);
  const bool is_yuv = about.nb_components >= 3 && (about.flags & AV_PIX_FMT_FLAG_RGB) == 0;
  return is_yuv || about.comp[0].depth > 8 ? AV_PIX_FMT_RGBA64LE : AV_PIX_FMT_RGBA;
}

// FFmpeg's numbers are those of ISO 23001-8. What is not stated keeps GStreamer's guess.
void set_colors(GstVideoInfo& info, const AVFrame& frame) {
  GstVideoColorimetry& colors = info.colorimetry;
  const auto take = [](auto& part, auto stated) { part = stated != 0 ? stated : part; };
  take(colors.transfer, gst_video_transfer_function_from_iso(frame.color_trc));
  take(colors.primaries, gst_video_color_primaries_from_iso(frame.color_primaries));
  if (!GST_VIDEO_INFO_IS_YUV(&info)) return;
  if (frame.colorspace != AVCOL_SPC_RGB)
    take(colors.matrix, gst_video_color_matrix_from_iso(frame.colorspace));
  if (frame.color_range == AVCOL_RANGE_JPEG) colors.range = GST_VIDEO_COLOR_RANGE_0_255;
  info.chroma_site = frame.chroma_location == AVCHROMA_LOC_CENTER    ? GST_VIDEO_CHROMA_SITE_JPEG
                     : frame.chroma_location == AVCHROMA_LOC_TOPLEFT ? GST_VIDEO_CHROMA_SITE_COSITED
                                                                     : GST_VIDEO_CHROMA_SITE_MPEG2;
}

BufferPtr buffer_over(const AVFrame& frame, GstVideoInfo info) {
  BufferPtr buffer(gst_buffer_new());
  for (guint plane = 0; plane < info.finfo->n_planes; ++plane) {
    const int rows = GST_VIDEO_INFO_COMP_HEIGHT(&info, GST_VIDEO_INFO_IS_YUV(&info) ? plane : 0);
    AVBufferRef* owner = av_buffer_ref(
        av_frame_get_plane_buffer(const_cast<AVFrame*>(&frame), static_cast<int>(plane)));
    if (owner == nullptr) throw std::bad_alloc();
    // The last row of a cropped picture may be short.
    const gsize size = std::min<gsize>(gsize{1} * rows * frame.linesize[plane],
                                       owner->data + owner->size - frame.data[plane]);
    info.offset[plane] = gst_buffer_get_size(buffer.get());
    info.stride[plane] = frame.linesize[plane];
    gst_buffer_append_memory(
        buffer.get(), gst_memory_new_wrapped(GST_MEMORY_FLAG_READONLY, frame.data[plane], size, 0,
                                             size, owner, [](gpointer reference) {
                                               auto* own = static_cast<AVBufferRef*>(reference);
                                               av_buffer_unref(&own);
                                             }));
  }
  gst_buffer_add_video_meta_full(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, info.finfo->format,
                                 info.width, info.height, info.finfo->n_planes, info.offset,
                                 info.stride);
  return buffer;
}

}  // namespace

AvPtr<AVFrame> FrameWrapper::as_rgba(const AVFrame& frame) {
  constexpr const char* failure = "Its pixel format cannot be read";
  const auto format = static_cast<AVPixelFormat>(frame.format);
  AvPtr<AVFrame> rgb = owned(av_frame_alloc());
  rgb->format = rgba_for(format);
  rgb->width = frame.width;
  rgb->height = frame.height;
  check(av_frame_get_buffer(rgb.get(), 0), failure);
  check(av_frame_copy_props(rgb.get(), &frame), failure);
  converter_.reset(sws_getCachedContext(converter_.release(), frame.width, frame.height, format,
                                        frame.width, frame.height, rgba_for(format),
                                        SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
                                        nullptr, nullptr, nullptr));
  check(converter_ ? 0 : AVERROR(EINVAL), failure, "Export the file with another codec.");
  const bool is_gray = av_pix_fmt_desc_get(format)->nb_components < 3;
  const bool is_full = frame.color_range == AVCOL_RANGE_JPEG ||
                       (is_gray && frame.color_range == AVCOL_RANGE_UNSPECIFIED);
  const bool is_untagged_hd = frame.colorspace == AVCOL_SPC_UNSPECIFIED && frame.height > 576;
  const int* matrix = sws_getCoefficients(is_untagged_hd ? AVCOL_SPC_BT709 : frame.colorspace);
  constexpr int unchanged = 1 << 16;
  sws_setColorspaceDetails(converter_.get(), matrix, is_full ? 1 : 0, matrix, 1, 0, unchanged,
                           unchanged);
  check(sws_scale(converter_.get(), frame.data, frame.linesize, 0, frame.height, rgb->data,
                  rgb->linesize),
        failure);
  return rgb;
}

Sample FrameWrapper::wrap(const AVFrame& original, AVRational pixel_aspect) {
  const bool has_alpha = may_be_transparent(original, codec_);
  const AvPtr<AVFrame> converted = is_shared(original) && !has_alpha ? nullptr : as_rgba(original);
  if (has_alpha)
    (converted->format == AV_PIX_FMT_RGBA ? lay_on_black<uint8_t>
                                          : lay_on_black<uint16_t>)(*converted);
  const AVFrame& frame = converted ? *converted : original;
  // A broadcast may change at any frame, and new caps each time would cost its neighbours.
  has_had_fields_ = has_had_fields_ || frame.interlaced_frame != 0;
  GstVideoInfo info;
  gst_video_info_set_interlaced_format(
      &info, kSharedFormats.at(frame.format),
      has_had_fields_ ? GST_VIDEO_INTERLACE_MODE_MIXED : GST_VIDEO_INTERLACE_MODE_PROGRESSIVE,
      frame.width, frame.height);
  set_colors(info, frame);
  if (pixel_aspect.num > 0)
    std::tie(info.par_n, info.par_d) = std::pair(pixel_aspect.num, pixel_aspect.den);
  if (frame_rate_.num > 0)
    std::tie(info.fps_n, info.fps_d) = std::pair(frame_rate_.num, frame_rate_.den);
  Sample sample{CapsPtr(gst_video_info_to_caps(&info)), buffer_over(frame, info)};
  if (frame.interlaced_frame != 0) {
    GST_BUFFER_FLAGS(sample.buffer.get()) |= GST_VIDEO_BUFFER_FLAG_INTERLACED;
    if (frame.top_field_first != 0)
      GST_BUFFER_FLAGS(sample.buffer.get()) |= GST_VIDEO_BUFFER_FLAG_TFF;
  }
  return sample;
}

}  // namespace clvideo::command
