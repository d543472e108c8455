#include <array>
#include <utility>

#include "media/decoder.hpp"
#include "media/tracks.hpp"

namespace clvideo::command {
namespace {

constexpr int kUsualRate = 48000;
constexpr int kBitsForEachChannel = 80000;
// Containers round their times, so a smaller step than this many seconds is no gap.
constexpr double kJitter = 0.03;
// A longer gap stays one in the times, and is not filled with silence.
constexpr int kLongestSilence = 600;

int check_sound(int result) {
  return check(result, "Its sound cannot be converted",
               "Choose .mkv or .mov, which take more kinds as they are.");
}

int rate_for(const AVCodec& encoder, int wanted) {
  for (const int* rate = encoder.supported_samplerates; rate != nullptr && *rate != 0; ++rate) {
    if (*rate == wanted) return wanted;
  }
  return kUsualRate;
}

// Those that every player knows.
const char* layout_for(const AVCodec& encoder, int channels) {
  const std::array names{"mono", "stereo", "3.0", encoder.id == AV_CODEC_ID_OPUS ? "quad" : "4.0",
                         "5.0",  "5.1",    "7.1", "7.1"};
  return names.at(std::min<size_t>(channels, names.size()) - 1);
}

class EncodedSound final : public TrackWriter {
 public:
  EncodedSound(const AVStream& input, const SoundFacts& facts, Muxer& output)
      : tick_(input.time_base),
        decoder_(input, {}),
        encoder_(output.new_encoder(output.container().sound_encoder, AVMEDIA_TYPE_AUDIO)),
        output_(output) {
    const AVCodec& codec = *encoder_->codec;
    check_sound(
        av_channel_layout_from_string(&encoder_->ch_layout, layout_for(codec, facts.channels)));
    const int channels = encoder_->ch_layout.nb_channels;
    encoder_->sample_fmt = codec.sample_fmts[0];
    encoder_->sample_rate = rate_for(codec, facts.rate);
    encoder_->time_base = {1, encoder_->sample_rate};
    encoder_->bit_rate = int64_t{kBitsForEachChannel} * channels;
    stream_ = &output.add_encoded(*encoder_);
    waiting_ = owned(av_audio_fifo_alloc(encoder_->sample_fmt, channels, 1));
  }

  void take(AVPacket& packet) override {
    decoder_.decode(&packet, [&](AVFrame& frame) { add(frame); });
  }

  void finish() override {
    decoder_.decode(nullptr, [&](AVFrame& frame) { add(frame); });
    if (resampler_) resample(nullptr);
    encode_waiting(1);
    output_.encode(*encoder_, nullptr, *stream_);
  }

 private:
  // Samples have no times of their own, so gaps are filled and overlaps are dropped.
  void add(AVFrame& frame) {
    const int channels = frame.ch_layout.nb_channels;
    if (frame.ch_layout.order != AV_CHANNEL_ORDER_NATIVE && channels <= 8) {
      check_sound(channels == encoder_->ch_layout.nb_channels
                      ? av_channel_layout_copy(&frame.ch_layout, &encoder_->ch_layout)
                      : (av_channel_layout_default(&frame.ch_layout, channels), 0));
    }
    const int64_t start = av_rescale_q(frame.pts, tick_, encoder_->time_base);
    if (!resampler_) next_ = start;
    const std::array<uint64_t, 3> form{frame.ch_layout.u.mask, uint64_t(frame.sample_rate),
                                       uint64_t(frame.format)};
    const bool is_new = std::exchange(form_, form) != form;
    if (is_new && resampler_) resample(nullptr);
    if (is_new) resampler_ = owned(swr_alloc());
    const int rate = encoder_->sample_rate;
    const int64_t gap = start - next_ - av_audio_fifo_size(waiting_.get()) + excess_ -
                        (is_new ? 0 : swr_get_delay(resampler_.get(), rate));
    if (gap > int64_t{kLongestSilence} * rate) {
      next_ += gap;
    } else if (is_new || static_cast<double>(std::abs(gap)) > kJitter * rate) {
      excess_ += std::max<int64_t>(-gap, 0);
      for (int64_t left = gap; left > 0; left -= rate)
        queue(*silence(static_cast<int>(std::min<int64_t>(left, rate))));
    }
    resample(&frame);
  }

  AvPtr<AVFrame> silence(int samples) const {
    AvPtr<AVFrame> frame = owned(av_frame_alloc());
    frame->format = encoder_->sample_fmt;
    frame->sample_rate = encoder_->sample_rate;
    frame->nb_samples = samples;
    check_sound(av_channel_layout_copy(&frame->ch_layout, &encoder_->ch_layout));
    if (samples == 0) return frame;
    check_sound(av_frame_get_buffer(frame.get(), 0));
    av_samples_set_silence(frame->extended_data, 0, samples, frame->ch_layout.nb_channels,
                           encoder_->sample_fmt);
    return frame;
  }

  // Null drains the resampler.
  void resample(const AVFrame* frame) {
    const AvPtr<AVFrame> converted = silence(0);
    check_sound(swr_convert_frame(resampler_.get(), converted.get(), frame));
    queue(*converted);
  }

  void queue(const AVFrame& frame) {
    check_sound(av_audio_fifo_write(waiting_.get(), reinterpret_cast<void**>(frame.extended_data),
                                    frame.nb_samples));
    const auto dropped = static_cast<int>(std::min<int64_t>(excess_, frame.nb_samples));
    av_audio_fifo_drain(waiting_.get(), dropped);
    excess_ -= dropped;
    encode_waiting(encoder_->frame_size);
  }

  void encode_waiting(int least) {
    for (int count = 0; (count = av_audio_fifo_size(waiting_.get())) >= least;) {
      const AvPtr<AVFrame> frame = silence(std::min(count, encoder_->frame_size));
      av_audio_fifo_read(waiting_.get(), reinterpret_cast<void**>(frame->extended_data),
                         frame->nb_samples);
      frame->pts = std::exchange(next_, next_ + frame->nb_samples);
      output_.encode(*encoder_, frame.get(), *stream_);
    }
  }

  AVRational tick_;
  Decoder decoder_;
  AvPtr<AVCodecContext> encoder_;
  Muxer& output_;
  const AVStream* stream_;
  std::array<uint64_t, 3> form_{};  // of the frames that the resampler takes
  AvPtr<SwrContext> resampler_;
  AvPtr<AVAudioFifo> waiting_;
  int64_t next_ = 0;    // the time of the first sample that waits
  int64_t excess_ = 0;  // samples that are still to be dropped
};

}  // namespace

std::unique_ptr<TrackWriter> encoded_sound(const AVStream& input, const SoundFacts& facts,
                                           Muxer& output) {
  return std::make_unique<EncodedSound>(input, facts, output);
}

}  // namespace clvideo::command
