#pragma once

#include <optional>

#include "media/muxer.hpp"
#include "media/survey.hpp"

namespace clvideo::command {

struct Quality {
  std::string encoder;  // or the container's
  std::optional<double> crf;
};

class VideoEncoder {
 public:
  VideoEncoder(Size size, AVRational tick, AVRational frame_rate, const Quality& quality,
               Muxer& output);

  // The fields of the caps that it takes, but for the size.
  std::string format() const;
  // `draw` may change a copy of the picture.
  void encode(const GstVideoFrame& picture, Time time, Time duration,
              const std::function<void(AVFrame&)>& draw);
  void finish() { send(nullptr); }

 private:
  void set_quality(std::optional<double> crf);
  void send(const AVFrame* frame);

  Muxer& output_;
  AvPtr<AVCodecContext> encoder_;
  const AVStream* stream_;
  std::map<int64_t, int64_t> durations_;  // by time, for encoders do not pass them on
};

}  // namespace clvideo::command
