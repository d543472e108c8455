#include "media/demuxer.hpp"

#include "base/text.hpp"
#include "files/cut_off.hpp"

namespace clvideo::command {
namespace {

using namespace std::chrono_literals;

constexpr AVRational kMicrosecond{1, AV_TIME_BASE};
// A broadcast's clock may start again. A shorter step forward is a pause.
constexpr Time kLongestPause = 10s;

}  // namespace

void throw_damaged(const std::string& sign) {
  throw std::runtime_error(text("It is damaged or cut off (", sign,
                                "). Get a whole copy, or save what is left of it with ffmpeg."));
}

Demuxer::Demuxer(const std::filesystem::path& path) : path_(path) {
  std::error_code error;
  if (!is_regular_file(path, error)) {
    throw std::runtime_error(text(error ? error.message() : "It is not a file",
                                  ". Give the path of a video on this machine."));
  }
  // A name is neither a URL nor a pattern, and a playlist may not lead to a network.
  AVDictionary* options = nullptr;
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  av_dict_set(&options, "pattern_type", "none", 0);
  AVFormatContext* opened = nullptr;
  const int result =
      avformat_open_input(&opened, ("file:" + path.string()).c_str(), nullptr, &options);
  av_dict_free(&options);
  constexpr const char* cure = "Check that it is a video, and whole.";
  check(result, "It cannot be opened", cure);
  file_.reset(opened);
  // Complaints about a header that could be read concern its tags.
  take_demuxer_complaint();
  check(avformat_find_stream_info(opened, nullptr), "Its tracks cannot be read", cure);
  if (opened->start_time > 0) shift_ = -time_of(opened->start_time, kMicrosecond);
}

AvPtr<AVPacket> Demuxer::read() {
  AvPtr<AVPacket> packet = owned(av_packet_alloc());
  const int result = av_read_frame(file_.get(), packet.get());
  if (const std::string complaint = take_demuxer_complaint(); !complaint.empty())
    throw_damaged(complaint);
  if (result == AVERROR_EOF) {
    check_whole();
    return nullptr;
  }
  if (result < 0) throw_damaged(av_reason(result));
  // Where two broadcasts were joined, a whole packet is flagged too. Its decoder can tell.
  if ((packet->flags & AV_PKT_FLAG_CORRUPT) != 0 && !may_jump())
    throw_damaged(text("a packet near ", seconds_of(end_), " s is not whole"));
  retime(*packet);
  return packet;
}

void Demuxer::retime(AVPacket& packet) {
  const AVStream& stream = *streams()[packet.stream_index];
  const AVMediaType kind = stream.codecpar->codec_type;
  const Time duration = time_of(packet.duration, stream.time_base);
  if (packet.dts != AV_NOPTS_VALUE && (kind == AVMEDIA_TYPE_VIDEO || kind == AVMEDIA_TYPE_AUDIO)) {
    Time time = time_of(packet.dts, stream.time_base) + shift_;
    Clock& clock = clocks_[packet.stream_index];
    if (may_jump() && clock.packets > 0 &&
        (time < clock.last - 100ms || time > clock.next + kLongestPause)) {
      shift_ += clock.next - time;
      time = clock.next;
    }
    clock = {time, time + duration, clock.packets + 1};
  }
  for (int64_t* ticks : {&packet.pts, &packet.dts}) {
    if (*ticks == AV_NOPTS_VALUE) continue;
    *ticks += ticks_of(shift_, stream.time_base);
    end_ = std::max(end_, time_of(*ticks, stream.time_base) + duration);
  }
}

void Demuxer::check_whole() const {
  if (file_->pb != nullptr && file_->pb->error < 0) throw_damaged(av_reason(file_->pb->error));
  if (is_cut_off(path_)) throw_damaged("it is shorter than its container says");
  // AVI's demuxer steps over damage in silence. Its index lists each frame, and its header counts
  // them.
  const bool is_avi = file_->iformat->name == std::string_view("avi");
  for (const auto& [index, clock] : clocks_) {
    const AVStream& stream = *streams()[index];
    if (is_avi && !has_skipped_ && stream.codecpar->codec_type == AVMEDIA_TYPE_VIDEO &&
        (clock.packets < avformat_index_get_entries_count(&stream) ||
         clock.next < time_of(stream.nb_frames, stream.time_base) - 500ms))
      throw_damaged("some of its frames are missing");
  }
  if (file_->duration_estimation_method != AVFMT_DURATION_FROM_STREAM || file_->duration <= 0)
    return;
  // Some containers count from time 0, and not from their first packet.
  const Time stated = time_of(file_->duration, kMicrosecond) + std::min(shift_, Time{});
  if (end_ < stated - stated / 20 - 1s)
    throw_damaged(text("it ends after ", seconds_of(end_), " of its ", seconds_of(stated), " s"));
}

void Demuxer::seek(Time time) {
  // The frames just before a keyframe may be stored after it.
  time -= 1s;
  if (may_jump() || time <= 0s) return;
  has_skipped_ = true;
  av_seek_frame(file_.get(), -1, ticks_of(time - shift_, kMicrosecond), AVSEEK_FLAG_BACKWARD);
  take_demuxer_complaint();
}

}  // namespace clvideo::command
