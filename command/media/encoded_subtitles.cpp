#include "media/tracks.hpp"

namespace clvideo::command {
namespace {

constexpr int kLongestSubtitle = 1 << 20;

class EncodedSubtitles final : public TrackWriter {
 public:
  EncodedSubtitles(const AVStream& input, Muxer& output)
      : decoder_(owned(avcodec_alloc_context3(avcodec_find_decoder(input.codecpar->codec_id)))),
        encoder_(output.new_encoder(output.container().subtitle_encoder, AVMEDIA_TYPE_SUBTITLE)),
        output_(output) {
    check_text(avcodec_parameters_to_context(decoder_.get(), input.codecpar));
    encoder_->time_base = decoder_->pkt_timebase = input.time_base;
    check_text(avcodec_open2(decoder_.get(), nullptr, nullptr));
    // It holds the styles, and is text.
    encoder_->subtitle_header = reinterpret_cast<uint8_t*>(av_strndup(
        reinterpret_cast<const char*>(decoder_->subtitle_header), decoder_->subtitle_header_size));
    encoder_->subtitle_header_size = decoder_->subtitle_header_size;
    stream_ = &output.add_encoded(*encoder_);
  }

  void take(AVPacket& packet) override {
    AVSubtitle words{};
    const std::unique_ptr<AVSubtitle, decltype(&avsubtitle_free)> owner(&words, avsubtitle_free);
    int has_words = 0;
    check_text(avcodec_decode_subtitle2(decoder_.get(), &words, &has_words, &packet));
    if (has_words == 0 || words.num_rects == 0) return;
    const AvPtr<AVPacket> made = owned(av_packet_alloc());
    check_text(av_new_packet(made.get(), kLongestSubtitle));
    av_shrink_packet(made.get(), check_text(avcodec_encode_subtitle(encoder_.get(), made->data,
                                                                    made->size, &words)));
    // The muxer may keep a packet, so it gets a small one.
    av_buffer_realloc(&made->buf, made->size + AV_INPUT_BUFFER_PADDING_SIZE);
    made->data = made->buf->data;
    made->pts = made->dts = packet.pts;
    made->duration = packet.duration;
    output_.write(*made, encoder_->time_base, *stream_);
  }

 private:
  static int check_text(int result) {
    return check(result, "Its subtitles cannot be converted",
                 "Choose the input's kind of container, which takes them as they are.");
  }

  AvPtr<AVCodecContext> decoder_;
  AvPtr<AVCodecContext> encoder_;
  Muxer& output_;
  const AVStream* stream_;
};

}  // namespace

std::unique_ptr<TrackWriter> encoded_subtitles(const AVStream& input, Muxer& output) {
  const AVCodecID codec = input.codecpar->codec_id;
  // Captions are text too, but have no packet for each subtitle.
  if (output.container().subtitle_encoder == nullptr || avcodec_find_decoder(codec) == nullptr ||
      (avcodec_descriptor_get(codec)->props & AV_CODEC_PROP_TEXT_SUB) == 0 ||
      codec == AV_CODEC_ID_EIA_608)
    return nullptr;
  return std::make_unique<EncodedSubtitles>(input, output);
}

}  // namespace clvideo::command
