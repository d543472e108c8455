// FFmpeg's frames as GStreamer's.
#pragma once

#include <gst/video/video.h>

#include "media/av.hpp"
#include "pipeline/holders.hpp"

namespace clvideo::command {

struct Sample {
  CapsPtr caps;
  BufferPtr buffer;
};

// One for each track.
class FrameWrapper {
 public:
  FrameWrapper(AVCodecID codec, AVRational frame_rate) : codec_(codec), frame_rate_(frame_rate) {}

  // The buffer refers to the frame's pixels, unless GStreamer has no name for their format
  // or they can be transparent. Such pixels are laid on black.
  Sample wrap(const AVFrame& original, AVRational pixel_aspect);

 private:
  AvPtr<AVFrame> as_rgba(const AVFrame& frame);

  AVCodecID codec_;
  AVRational frame_rate_;
  AvPtr<SwsContext> converter_;
  bool has_had_fields_ = false;
};

}  // namespace clvideo::command
