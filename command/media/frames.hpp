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
  explicit FrameWrapper(AVRational frame_rate) : frame_rate_(frame_rate) {}

  // The buffer refers to the frame's pixels, unless GStreamer has no name for their format.
  Sample wrap(const AVFrame& frame, AVRational pixel_aspect);

 private:
  AvPtr<AVFrame> as_deep_rgb(const AVFrame& frame);

  AVRational frame_rate_;
  AvPtr<SwsContext> converter_;
  bool has_had_fields_ = false;
};

}  // namespace clvideo::command
