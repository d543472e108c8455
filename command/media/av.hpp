// FFmpeg's libraries, with owning pointers and exceptions.
#pragma once

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavformat/avformat.h>
#include <libavutil/audio_fifo.h>
#include <libavutil/avstring.h>
#include <libavutil/mastering_display_metadata.h>
#include <libavutil/opt.h>
#include <libavutil/pixdesc.h>
#include <libswresample/swresample.h>
#include <libswscale/swscale.h>
}

#include <chrono>
#include <functional>
#include <memory>
#include <string>

namespace clvideo::command {

using Time = std::chrono::nanoseconds;
constexpr AVRational kNanosecond{1, 1'000'000'000};

inline Time time_of(int64_t ticks, AVRational tick) {
  return Time(av_rescale_q(ticks, tick, kNanosecond));
}
inline int64_t ticks_of(Time time, AVRational tick) {
  return av_rescale_q(time.count(), kNanosecond, tick);
}
inline double seconds_of(Time time) {
  return std::chrono::duration<double>(time).count();
}

struct FreeAv {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVCodecContext* codec) const { avcodec_free_context(&codec); }
  void operator()(AVAudioFifo* samples) const { av_audio_fifo_free(samples); }
  void operator()(SwrContext* resampler) const { swr_free(&resampler); }
  void operator()(SwsContext* converter) const { sws_freeContext(converter); }
  void operator()(AVFormatContext* file) const;
};
template <typename T>
using AvPtr = std::unique_ptr<T, FreeAv>;

template <typename T>
AvPtr<T> owned(T* made) {
  if (made == nullptr) throw std::bad_alloc();
  return AvPtr<T>(made);
}

// Keeps the libraries off standard error, and their complaints for the two functions below.
void capture_av_log();
// What this thread's libraries have said of the error, or else what its code means.
std::string av_reason(int code);
// What a demuxer has complained of since the last call. Most go on as if nothing had happened.
std::string take_demuxer_complaint();
// Throws for a negative result.
int check(int result, const char* what_failed, const char* cure = "");

}  // namespace clvideo::command
