// clcompositor's sink pads.
#pragma once

#include <gst/video/gstvideoaggregator.h>

#include "elements/clcompositor/pad_frames.hpp"
#include "elements/common/properties.hpp"
#include "elements/detections/mark_check.hpp"
#include "plan/scale/scaler.hpp"

namespace clvideo {

struct PadProperties final : Settings {
  // Where a picture lies, by compositor's rules. It may overhang the output, or be empty.
  Rect placement(const GstVideoInfo& input, int output_par_n, int output_par_d) const;

  Position corner;
  Size size;  // the input's, where it is not above 0
  bool keeps_aspect = false;
  Blending blending;
};

struct CompositorPad {
  static GType type();
  static CompositorPad& of(gpointer pad);

  Properties properties;
  PadFrames frames;
  MarkCheck mark_check;
};

// From the bottom up.
std::vector<ObjectPtr<GstPad>> sink_pads_of(gpointer element);

}  // namespace clvideo
