#include "media/decoder.hpp"

#include "base/text.hpp"
#include "media/demuxer.hpp"

namespace clvideo::command {
namespace {

// A packet of sound refers to very few others.
constexpr int kMostSkippedSound = 3;

}  // namespace

Decoder::Decoder(const AVStream& stream, AVRational frame_rate)
    : stream_(stream), frame_rate_(frame_rate.num > 0 ? frame_rate : AVRational{25, 1}) {
  const AVCodec* kind = avcodec_find_decoder(stream.codecpar->codec_id);
  if (kind == nullptr) {
    throw std::runtime_error(text("FFmpeg has no decoder for track ", stream.index, " (",
                                  avcodec_get_name(stream.codecpar->codec_id),
                                  "). Export the file with another codec."));
  }
  codec_ = owned(avcodec_alloc_context3(kind));
  check(avcodec_parameters_to_context(codec_.get(), stream.codecpar), "A decoder cannot be set up");
  codec_->pkt_timebase = stream.time_base;
  codec_->thread_count = is_video() ? 0 : 1;
  // TIFF's decoder would take each tag that it does not know for damage.
  if (kind->id != AV_CODEC_ID_TIFF) codec_->err_recognition = AV_EF_EXPLODE;
  // Otherwise a crop at the left is rounded.
  codec_->flags |= AV_CODEC_FLAG_UNALIGNED;
  check(avcodec_open2(codec_.get(), kind, nullptr), "A track cannot be decoded",
        "Check that the file plays elsewhere.");
}

void Decoder::decode(const AVPacket* packet, const Sink& sink) {
  if (packet != nullptr && packet->size == 0) return;
  if (packet != nullptr && !damage_.empty()) throw_damaged(damage_);
  if (packet != nullptr && is_video() && !has_begun_) {
    has_begun_ = (packet->flags & AV_PKT_FLAG_KEY) != 0;
    if (!has_begun_) ++skipped_;
    if (!has_begun_) return;
  }
  const AvPtr<AVFrame> frame = owned(av_frame_alloc());
  int result = avcodec_send_packet(codec_.get(), packet);
  while (result >= 0 && (result = avcodec_receive_frame(codec_.get(), frame.get())) >= 0) {
    if (frame->decode_error_flags != 0) complain("a frame is not whole");
    has_begun_ = true;
    retime(*frame);
    sink(*frame);
  }
  if (result != AVERROR(EAGAIN) && result != AVERROR_EOF) complain(av_reason(result));
}

void Decoder::complain(const std::string& reason) {
  if (!has_begun_ && ++skipped_ <= kMostSkippedSound) return;
  damage_ = text("track ", stream_.index, " near ", seconds_of(time_of(next_, stream_.time_base)),
                 " s: ", reason);
  // Editors cut sound in the middle of its last packet, so that one may be a part.
  if (is_video()) throw_damaged(damage_);
}

void Decoder::retime(AVFrame& frame) {
  frame.pts = frame.best_effort_timestamp != AV_NOPTS_VALUE ? frame.best_effort_timestamp : next_;
  if (last_) frame.pts = std::max(frame.pts, *last_ + 1);
  if (!is_video()) {
    frame.pkt_duration = av_rescale_q(frame.nb_samples, {1, frame.sample_rate}, stream_.time_base);
  } else if (frame.pkt_duration <= 0) {
    frame.pkt_duration = av_rescale_q(1, av_inv_q(frame_rate_), stream_.time_base);
  }
  last_ = frame.pts;
  next_ = frame.pts + frame.pkt_duration;
}

}  // namespace clvideo::command
