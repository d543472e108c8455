// When caps differ in primaries or transfer curve, and what that takes.
#pragma once

#include <gst/video/video.h>

#include <memory>
#include <string>

#include "plan/color/color.hpp"

namespace clvideo {

// Numbered as videoconvertscale numbers them.
enum class GammaMode { none, remap, automatic };
enum class PrimariesMode { none, merge_only, fast, automatic };

struct ColorSettings {
  GammaMode gamma = GammaMode::automatic;
  PrimariesMode primaries = PrimariesMode::automatic;
  bool tone_map = true;
  double source_peak = 0;
  double sdr_white = 203;
  bool makes_hdr = false;  // of SDR, for what is laid over an HDR picture

  bool operator==(const ColorSettings&) const = default;
};

bool is_hdr(const GstVideoColorimetry& colorimetry);
// Eight bits are too few for HDR, and whoever reads them as RGB expects SDR, so an output that
// names no curve gets an SDR one.
bool falls_to_sdr(const GstVideoInfo& from, const GstVideoInfo& to, const ColorSettings& settings);
// Whether it is to or from an HDR curve, which no setting lets pass as a change of label.
bool changes_dynamic_range(const GstVideoColorimetry& from, const GstVideoColorimetry& to);
bool changes_color(const GstVideoColorimetry& from, const GstVideoColorimetry& to,
                   const ColorSettings& settings);

// The brightest that HDR caps say their picture gets.
struct StatedPeak {
  StatedPeak(const GstCaps* caps, const GstVideoColorimetry& colorimetry);

  double nits = 1000;
  std::string complaint;  // about metadata that was ignored
};

// Null if the input names no curve and none has to change. Throws for a change that cannot be made.
std::shared_ptr<const ColorTransform> color_transform(const GstVideoColorimetry& from,
                                                      const GstVideoColorimetry& to,
                                                      const ColorSettings& settings,
                                                      double stated_peak);

}  // namespace clvideo
