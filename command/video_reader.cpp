#include "video_reader.hpp"

#include "base/text.hpp"

namespace clvideo::command {
namespace {

// Times are typed, and stored, no more exactly than this.
constexpr Time kRounding = std::chrono::microseconds(600);

std::vector<Stage> all_stages(const VideoFacts& facts, const Options& options,
                              const VideoReader::Request& request) {
  Stage scale{"clscale",
              {{"video-direction", text(int{facts.turn})},
               {"source-peak", text(facts.peak)},
               // An encoder spends time on dither, and then smooths it away.
               {"dither", "none"},
               {"lut", options.lut}}};
  if (!options.border_fill.empty()) scale.properties["border-fill"] = options.border_fill;
  std::vector<Stage> stages{
      {"cldeinterlace", {{"fields", facts.is_bottom_field_first ? "bottom" : "top"}}},
      std::move(scale),
      {"capsfilter",
       {{"caps", text("video/x-raw,pixel-aspect-ratio=1/1,width=", request.size.width,
                      ",height=", request.size.height, ',', request.format)}}}};
  stages.insert(stages.end(), request.stages.begin(), request.stages.end());
  for (Stage& stage : stages) {
    if (!options.device.empty() && stage.element != "capsfilter" && stage.element != "clyunet")
      stage.properties["device"] = options.device;
  }
  return stages;
}

}  // namespace

Size output_size(const VideoFacts& facts, Size wanted) {
  const double scale = wanted.width > 0    ? wanted.width / facts.width
                       : wanted.height > 0 ? wanted.height / facts.height
                                           : 1;
  const auto side = [&](int given, double own) {
    return given > 0 ? given : 2 * static_cast<int>(std::clamp(own * scale / 2 + 0.49, 1.0, 1e6));
  };
  return {side(wanted.width, facts.width), side(wanted.height, facts.height)};
}

VideoReader::VideoReader(Demuxer& input, int index, const VideoFacts& facts, const Options& options,
                         const Request& request, Filter::Sink sink, Report& report)
    : file_(input.file()),
      stream_(*input.streams()[index]),
      start_(facts.start),
      only_(request.only),
      report_(report),
      decoder_(stream_, av_guess_frame_rate(&file_, &stream_, nullptr)),
      wrapper_(stream_.codecpar->codec_id, av_guess_frame_rate(&file_, &stream_, nullptr)),
      filter_(all_stages(facts, options, request), std::move(sink),
              [&report](const GError& warning) {
                // Those are advice on properties, which the command has chosen and checked.
                if (warning.domain != GST_RESOURCE_ERROR) report.warn(warning.message);
              }) {}

Time VideoReader::time_in_track(const AVFrame& frame) const {
  return time_of(frame.pts, stream_.time_base) - start_;
}

void VideoReader::take(const AVPacket& packet) {
  decoder_.decode(&packet, [&](AVFrame& frame) { on_frame(frame); });
}

void VideoReader::on_frame(AVFrame& frame) {
  if (!only_) return push(frame);
  has_the_one_ = has_the_one_ || (candidate_ && time_in_track(frame) > *only_ + kRounding);
  if (!has_the_one_) candidate_ = owned(av_frame_clone(&frame));
}

void VideoReader::push(AVFrame& frame) {
  if (av_frame_get_side_data(&frame, AV_FRAME_DATA_A53_CC) != nullptr && !only_)
    report_.leave_out(text("the closed captions in track ", stream_.index));
  Sample sample = wrapper_.wrap(frame, av_guess_sample_aspect_ratio(&file_, &stream_, &frame));
  GST_BUFFER_PTS(sample.buffer.get()) = std::max(time_in_track(frame), Time{}).count();
  GST_BUFFER_DURATION(sample.buffer.get()) = time_of(frame.pkt_duration, stream_.time_base).count();
  filter_.push(std::move(sample));
  report_.add_count("frames", 1);
}

void VideoReader::finish() {
  if (!has_the_one_) decoder_.decode(nullptr, [&](AVFrame& frame) { on_frame(frame); });
  if (only_) {
    const Time end = candidate_ ? time_in_track(*candidate_) +
                                      time_of(candidate_->pkt_duration, stream_.time_base)
                                : Time{};
    if (!candidate_ || (!has_the_one_ && *only_ > end)) {
      throw std::runtime_error(
          text("It ends before ", seconds_of(*only_), " s. Give --at an earlier time."));
    }
    push(*candidate_);
  } else if (decoder_.skipped_at_start() > 0) {
    report_.leave_out(text(decoder_.skipped_at_start(), " frames of track ", stream_.index,
                           " that come before its first keyframe"));
  }
  filter_.finish();
  for (const char* field : {"boxes-covered", "frames-covered-whole"}) {
    if (const uint64_t count = filter_.count("clredact", field); count > 0)
      report_.add_count(field, count);
  }
}

}  // namespace clvideo::command
