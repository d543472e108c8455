#pragma once

#include <optional>

#include "media/av.hpp"

namespace clvideo::command {

// Gives a track's frames, whose times rise. Throws at the first sign of damage.
class Decoder {
 public:
  using Sink = std::function<void(AVFrame&)>;

  Decoder(const AVStream& stream, AVRational frame_rate);

  // Null drains it.
  void decode(const AVPacket* packet, const Sink& sink);
  // A recording of a broadcast begins with packets that refer to others before it.
  int skipped_at_start() const { return skipped_; }

 private:
  bool is_video() const { return codec_->codec_type == AVMEDIA_TYPE_VIDEO; }
  void complain(const std::string& reason);
  void retime(AVFrame& frame);

  const AVStream& stream_;
  AVRational frame_rate_;
  AvPtr<AVCodecContext> codec_;
  bool has_begun_ = false;
  int skipped_ = 0;
  std::string damage_;
  std::optional<int64_t> last_;
  int64_t next_ = 0;
};

}  // namespace clvideo::command
