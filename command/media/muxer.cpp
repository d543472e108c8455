#include "media/muxer.hpp"

#include "base/text.hpp"

namespace clvideo::command {
namespace {

int check_writing(int result) {
  const bool is_the_disk = result == AVERROR(ENOSPC) || result == AVERROR(EFBIG) ||
                           result == AVERROR(EDQUOT) || result == AVERROR(EIO);
  return check(result, "The output cannot be written",
               is_the_disk ? "Make room, or choose another disk."
                           : "Choose another container or encoder; .mkv takes the most.");
}

}  // namespace

Muxer::Muxer(const std::filesystem::path& path, const Container& container)
    : container_(container) {
  AVFormatContext* made = nullptr;
  const std::string url = "file:" + path.string();
  check_writing(avformat_alloc_output_context2(&made, nullptr, container.muxer, url.c_str()));
  file_.reset(made);
  check_writing(avio_open(&made->pb, url.c_str(), AVIO_FLAG_WRITE));
  // This leaves out FFmpeg's own tags.
  made->flags |= AVFMT_FLAG_BITEXACT;
  // Only MP4 and its kin have this. It lets a browser play the file while it loads.
  av_opt_set(made, "movflags", "faststart", AV_OPT_SEARCH_CHILDREN);
}

AvPtr<AVCodecContext> Muxer::new_encoder(const std::string& name, AVMediaType kind) const {
  const AVCodec* codec = avcodec_find_encoder_by_name(name.c_str());
  if (codec == nullptr || codec->type != kind) {
    throw std::runtime_error(text("FFmpeg has no ", av_get_media_type_string(kind), " encoder \"",
                                  name, "\". ffmpeg -encoders lists those that it has."));
  }
  AvPtr<AVCodecContext> encoder = owned(avcodec_alloc_context3(codec));
  if ((file_->oformat->flags & AVFMT_GLOBALHEADER) != 0)
    encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
  return encoder;
}

AVStream& Muxer::add_stream(AVRational tick) {
  AVStream* stream = avformat_new_stream(file_.get(), nullptr);
  if (stream == nullptr) throw std::bad_alloc();
  stream->time_base = tick;
  return *stream;
}

AVStream& Muxer::add_encoded(AVCodecContext& encoder) {
  check(avcodec_open2(&encoder, nullptr, nullptr),
        text("The encoder ", encoder.codec->name, " does not start").c_str(),
        "Choose another encoder, container or size.");
  AVStream& stream = add_stream(encoder.time_base);
  check_writing(avcodec_parameters_from_context(stream.codecpar, &encoder));
  return stream;
}

AVStream& Muxer::add_copied(const AVStream& original) {
  AVStream& stream = add_stream(original.time_base);
  check_writing(avcodec_parameters_copy(stream.codecpar, original.codecpar));
  // It is the other container's name for the codec.
  stream.codecpar->codec_tag = 0;
  return stream;
}

void Muxer::start() {
  check_writing(avformat_write_header(file_.get(), nullptr));
}

void Muxer::write(AVPacket& packet, AVRational tick, const AVStream& stream) {
  const std::lock_guard lock(mutex_);
  // Readers take Opus's delay off Matroska's times, and FFmpeg 5 does not add it.
  if (LIBAVFORMAT_VERSION_MAJOR < 60 && stream.codecpar->codec_id == AV_CODEC_ID_OPUS &&
      av_match_name(container_.muxer, "matroska,webm") != 0)
    packet.pts = packet.dts += av_rescale_q(stream.codecpar->initial_padding, {1, 48000}, tick);
  av_packet_rescale_ts(&packet, tick, stream.time_base);
  packet.stream_index = stream.index;
  if (packet.dts != AV_NOPTS_VALUE) {
    // Times can meet where they are rounded, or where two recordings were joined.
    const auto [last, is_first] = last_times_.try_emplace(stream.index, packet.dts);
    if (!is_first) packet.dts = last->second = std::max(packet.dts, last->second + 1);
    packet.pts = std::max(packet.pts, packet.dts);
  }
  check_writing(av_interleaved_write_frame(file_.get(), &packet));
}

void Muxer::encode(AVCodecContext& encoder, const AVFrame* frame, const AVStream& stream,
                   const std::function<void(AVPacket&)>& label) {
  const AvPtr<AVPacket> packet = owned(av_packet_alloc());
  int result = avcodec_send_frame(&encoder, frame);
  while (result >= 0 && (result = avcodec_receive_packet(&encoder, packet.get())) >= 0) {
    if (label) label(*packet);
    write(*packet, encoder.time_base, stream);
  }
  if (result != AVERROR(EAGAIN) && result != AVERROR_EOF)
    check(result, "The encoder has failed", "Choose another with --encoder.");
}

void Muxer::finish() {
  check_writing(av_write_trailer(file_.get()));
  check_writing(avio_closep(&file_->pb));
}

}  // namespace clvideo::command
