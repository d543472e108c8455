#include "media/video_encoder.hpp"

#include "base/text.hpp"

namespace clvideo::command {
namespace {

constexpr double kUsualCrf = 20;
// VP9 and AV1 count to 63, and the others to 51.
constexpr double kUsualCrfOf63 = 30;
constexpr int kUsualQuantiser = 2;

}  // namespace

VideoEncoder::VideoEncoder(Size size, AVRational tick, AVRational frame_rate,
                           const Quality& quality, Muxer& output)
    : output_(output) {
  const Container& container = output.container();
  const bool is_fixed = quality.encoder.empty() || container.is_picture();
  encoder_ =
      output.new_encoder(is_fixed ? container.video_encoder : quality.encoder, AVMEDIA_TYPE_VIDEO);
  AVCodecContext& encoder = *encoder_;
  encoder.width = size.width;
  encoder.height = size.height;
  encoder.sample_aspect_ratio = {1, 1};
  encoder.time_base = tick;
  encoder.framerate = frame_rate;
  encoder.thread_count = container.is_picture() ? 1 : 0;
  if (container.is_picture()) {
    encoder.pix_fmt = encoder.codec_id == AV_CODEC_ID_PNG ? AV_PIX_FMT_RGB24 : AV_PIX_FMT_YUVJ420P;
  } else {
    encoder.pix_fmt = AV_PIX_FMT_YUV420P;
    encoder.color_range = AVCOL_RANGE_MPEG;
    encoder.colorspace = AVCOL_SPC_BT709;
    encoder.color_primaries = AVCOL_PRI_BT709;
    encoder.color_trc = AVCOL_TRC_BT709;
    encoder.chroma_sample_location = AVCHROMA_LOC_LEFT;
  }
  set_quality(container.is_picture() ? std::nullopt : quality.crf);
  av_opt_set(&encoder, "x265-params", "log-level=none", AV_OPT_SEARCH_CHILDREN);
  AVStream& stream = output.add_encoded(encoder);
  stream.avg_frame_rate = frame_rate;
  stream.sample_aspect_ratio = encoder.sample_aspect_ratio;
  stream_ = &stream;
}

void VideoEncoder::set_quality(std::optional<double> crf) {
  AVCodecContext* encoder = encoder_.get();
  encoder->bit_rate = 0;
  const bool counts_to_63 =
      encoder->codec_id == AV_CODEC_ID_VP9 || encoder->codec_id == AV_CODEC_ID_AV1;
  const double value = crf.value_or(counts_to_63 ? kUsualCrfOf63 : kUsualCrf);
  // The second is NVENC's name for it.
  for (const char* option : {"crf", "cq"}) {
    const int result = av_opt_set_double(encoder, option, value, AV_OPT_SEARCH_CHILDREN);
    if (result == AVERROR_OPTION_NOT_FOUND) continue;
    check(result, "The encoder does not take that --crf", "Give a smaller one.");
    return;
  }
  if (crf)
    throw std::runtime_error(text(encoder->codec->name, " has no --crf. Leave that option out."));
  encoder->flags |= AV_CODEC_FLAG_QSCALE;
  encoder->global_quality = kUsualQuantiser * FF_QP2LAMBDA;
}

std::string VideoEncoder::format() const {
  if (encoder_->pix_fmt == AV_PIX_FMT_RGB24) return "format=RGB,colorimetry=sRGB";
  // JPEG has no tags, and is always read as full-range BT.601.
  if (encoder_->pix_fmt == AV_PIX_FMT_YUVJ420P)
    return "format=I420,colorimetry=1:4:7:1,chroma-site=jpeg";
  return "format=I420,colorimetry=bt709,chroma-site=mpeg2";
}

void VideoEncoder::encode(const GstVideoFrame& picture, Time time, Time duration,
                          const std::function<void(AVFrame&)>& draw) {
  const AvPtr<AVFrame> view = owned(av_frame_alloc());
  view->format = encoder_->pix_fmt;
  view->width = picture.info.width;
  view->height = picture.info.height;
  for (guint plane = 0; plane < picture.info.finfo->n_planes; ++plane) {
    view->data[plane] = static_cast<uint8_t*>(picture.data[plane]);
    view->linesize[plane] = picture.info.stride[plane];
  }
  // A frame that owns no buffer is copied by this.
  const AvPtr<AVFrame> frame = owned(av_frame_clone(view.get()));
  if (draw) draw(*frame);
  frame->quality = encoder_->global_quality;
  frame->sample_aspect_ratio = encoder_->sample_aspect_ratio;
  frame->pts = ticks_of(time, encoder_->time_base);
  durations_[frame->pts] = ticks_of(duration, encoder_->time_base);
  send(frame.get());
}

void VideoEncoder::send(const AVFrame* frame) {
  output_.encode(*encoder_, frame, *stream_, [&](AVPacket& packet) {
    if (const auto known = durations_.extract(packet.pts)) packet.duration = known.mapped();
  });
}

}  // namespace clvideo::command
