#pragma once

#include <gst/video/video.h>

namespace clvideo {

// How a stream's tags say that it is to be shown.
class RotationTag {
 public:
  // By the tags that have reached a pad.
  static RotationTag on(GstPad* pad);

  // True if the event is a tag that names an orientation.
  bool on_event(GstEvent* event);
  GstVideoOrientationMethod method() const { return method_; }

 private:
  GstVideoOrientationMethod method_ = GST_VIDEO_ORIENTATION_IDENTITY;
  bool is_of_stream_ = false;
};

}  // namespace clvideo
