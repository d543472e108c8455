#include "media/survey.hpp"

extern "C" {
#include <libavutil/dovi_meta.h>
}

#include "files/exif.hpp"
#include "media/decoder.hpp"

namespace clvideo::command {
namespace {

template <typename Data>
const Data* side_data(const AVFrame& frame, AVFrameSideDataType in_frame, const AVStream& stream,
                      AVPacketSideDataType in_stream) {
  const AVFrameSideData* own = av_frame_get_side_data(&frame, in_frame);
  return reinterpret_cast<const Data*>(
      own != nullptr ? own->data : av_stream_get_side_data(&stream, in_stream, nullptr));
}

// The matrix takes (x, y) to ([0] x + [3] y, [1] x + [4] y).
GstVideoOrientationMethod turn_of(const int32_t* matrix) {
  if (matrix == nullptr) return GST_VIDEO_ORIENTATION_IDENTITY;
  if (std::abs(int64_t{matrix[1]}) > std::abs(int64_t{matrix[0]})) {
    if (matrix[1] > 0)
      return matrix[3] < 0 ? GST_VIDEO_ORIENTATION_90R : GST_VIDEO_ORIENTATION_UL_LR;
    return matrix[3] > 0 ? GST_VIDEO_ORIENTATION_90L : GST_VIDEO_ORIENTATION_UR_LL;
  }
  if (matrix[0] < 0) return matrix[4] < 0 ? GST_VIDEO_ORIENTATION_180 : GST_VIDEO_ORIENTATION_HORIZ;
  return matrix[4] < 0 ? GST_VIDEO_ORIENTATION_VERT : GST_VIDEO_ORIENTATION_IDENTITY;
}

GstVideoOrientationMethod turn_of(const AVFrame& frame, const AVStream& stream, const Exif& exif) {
  GstVideoOrientationMethod turn = turn_of(
      side_data<int32_t>(frame, AV_FRAME_DATA_DISPLAYMATRIX, stream, AV_PKT_DATA_DISPLAYMATRIX));
  if (exif.orientation == nullptr) return turn;
  g_autoptr(GstTagList) tags =
      gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, exif.orientation, nullptr);
  gst_video_orientation_from_tag(tags, &turn);
  return turn;
}

double peak_of(const AVFrame& frame, const AVStream& stream) {
  if (frame.color_trc != AVCOL_TRC_SMPTE2084) return 0;
  const auto* content = side_data<AVContentLightMetadata>(frame, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL,
                                                          stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL);
  const auto* display =
      side_data<AVMasteringDisplayMetadata>(frame, AV_FRAME_DATA_MASTERING_DISPLAY_METADATA, stream,
                                            AV_PKT_DATA_MASTERING_DISPLAY_METADATA);
  for (const double nits :
       {content != nullptr ? 1.0 * content->MaxCLL : 0,
        display != nullptr && display->has_luminance != 0 ? av_q2d(display->max_luminance) : 0}) {
    if (nits >= 10 && nits <= 10000) return nits;
  }
  return 0;
}

VideoFacts facts_of(AVFormatContext& file, AVStream& stream, AVFrame& frame, const Exif& exif) {
  const AVRational pixel = av_guess_sample_aspect_ratio(&file, &stream, &frame);
  VideoFacts facts{
      .turn = turn_of(frame, stream, exif),
      .width = frame.width * (pixel.num > 0 ? av_q2d(pixel) : 1),
      .height = 1.0 * frame.height,
      .peak = peak_of(frame, stream),
      .is_bottom_field_first = frame.interlaced_frame != 0 && frame.top_field_first == 0,
      .start = time_of(frame.pts, stream.time_base)};
  if (facts.turn == GST_VIDEO_ORIENTATION_90R || facts.turn == GST_VIDEO_ORIENTATION_90L ||
      facts.turn == GST_VIDEO_ORIENTATION_UL_LR || facts.turn == GST_VIDEO_ORIENTATION_UR_LL)
    std::swap(facts.width, facts.height);
  return facts;
}

void add_sound(SoundFacts& facts, const AVCodecParameters& declared, const AVFrame& frame) {
  facts.rate = std::max(facts.rate, frame.sample_rate);
  facts.channels = std::max(facts.channels, frame.ch_layout.nb_channels);
  facts.is_as_declared = facts.is_as_declared && frame.sample_rate == declared.sample_rate &&
                         frame.ch_layout.nb_channels == declared.ch_layout.nb_channels;
}

// FFmpeg would also show a text file, as a terminal does.
bool is_video_track(const AVStream& stream) {
  return stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
         stream.codecpar->codec_id != AV_CODEC_ID_ANSI &&
         (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) == 0;
}

void refuse_dolby_vision_5(const AVStream& stream) {
  const auto* dolby = reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(
      av_stream_get_side_data(&stream, AV_PKT_DATA_DOVI_CONF, nullptr));
  if (dolby == nullptr || dolby->dv_profile != 5) return;
  throw std::runtime_error(
      "It is Dolby Vision profile 5, whose colours would come out purple and green. Export it as "
      "HDR10, HLG or SDR.");
}

}  // namespace

Survey survey_of(const std::filesystem::path& path, Depth depth) {
  Demuxer input(path);
  std::map<int, Decoder> decoders;
  for (AVStream* stream : input.streams()) {
    if (is_video_track(*stream)) refuse_dolby_vision_5(*stream);
    const bool is_sound = stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO &&
                          avcodec_find_decoder(stream->codecpar->codec_id) != nullptr;
    if (is_video_track(*stream) || (is_sound && depth == Depth::with_sound))
      decoders.try_emplace(stream->index, *stream, stream->avg_frame_rate);
  }
  const Exif exif = exif_of(path);
  Survey survey{.has_more_pages = exif.has_more_pages};
  const auto decode = [&](int index, const AVPacket* packet) {
    AVStream& stream = *input.streams()[index];
    if (!decoders.contains(index) || survey.videos.contains(index)) return;
    decoders.at(index).decode(packet, [&](AVFrame& frame) {
      if (is_video_track(stream)) {
        survey.videos.try_emplace(index, facts_of(input.file(), stream, frame, exif));
      } else {
        add_sound(survey.sounds[index], *stream.codecpar, frame);
      }
    });
  };
  while (depth != Depth::first_pictures || survey.videos.size() < decoders.size()) {
    const AvPtr<AVPacket> packet = input.read();
    if (!packet) break;
    decode(packet->stream_index, packet.get());
  }
  for (const auto& [index, decoder] : decoders) decode(index, nullptr);
  if (survey.videos.empty())
    throw std::runtime_error("It has no picture. Check that it is a video, and whole.");
  survey.streams = input.streams().size();
  survey.end = input.end();
  return survey;
}

}  // namespace clvideo::command
