// Which elements move a picture, as far as can be told from outside them.
#pragma once

#include <gst/video/video.h>

#include "elements/detections/upstream.hpp"

namespace clvideo {

struct Effects {
  // In any other way than by scaling all of it to fill the frame. Once an element has, this holds
  // for the rest of its stream, because such frames may still wait in a queue.
  bool moves_picture = false;
  bool deinterlaces = false;
  bool changes_speed = false;
};

// Of a hop that has a sink pad.
Effects effects_of(const Hop& hop);

// Nothing unless the pad has caps of raw video.
std::optional<GstVideoInfo> video_on(GstPad* pad);
// By more than a pixel. A scaler then adds borders, and a stock one does not tell of them.
bool changes_shape(const GstVideoInfo& from, const GstVideoInfo& to);

}  // namespace clvideo
