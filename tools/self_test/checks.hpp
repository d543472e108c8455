// What the self-test asks of the elements.
#pragma once

#include <gst/video/video.h>

#include <string>

#include "exact.hpp"

namespace clvideo::info {

struct FrameKind {
  GstVideoFormat format;
  Size size;
};

struct Check {
  std::string name;
  std::string element;  // as gst-launch-1.0 takes it
  FrameKind input;
  FrameKind output;
  double limit;  // the manual's, in codes
  std::function<Components(const Components&)> exact;
};

const std::vector<Check>& checks();

}  // namespace clvideo::info
