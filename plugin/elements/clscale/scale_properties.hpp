#pragma once

#include <gst/video/video.h>

#include <vector>

#include "elements/caps/colorimetry.hpp"
#include "elements/common/properties.hpp"
#include "picture/framing.hpp"
#include "plan/scale/scaler.hpp"

namespace clvideo {

enum class BorderFill { color, blur, crop };

// One of -1 is whatever makes the rest as large as the output.
struct Margins {
  int left = 0;
  int right = 0;
  int top = 0;
  int bottom = 0;

  // Across, and down.
  std::pair<bool, bool> fits_caps() const { return {left < 0 || right < 0, top < 0 || bottom < 0}; }
  // Of those that are not -1.
  Size total() const;
  // Why it cannot be used on a picture, if it leaves nothing.
  std::optional<std::string> objection(Size picture) const;
  // Throws that objection. `output` is as before any turn.
  Rect inside(const Rect& area, Size output) const;
  bool operator==(const Margins&) const = default;
};

// What the `lut` property names, read when it is set.
struct LutFile {
  static LutFile at(const char* path);

  LutPtr lut;
  std::optional<Error> mistake;
};

struct ScaleProperties final : Settings {
  static std::vector<GParamSpec*> specs();
  static std::unique_ptr<Settings> read(const Properties::Reader& read);

  // Throws if video-direction is custom.
  void check_direction() const;
  bool recolors() const { return scaler.lut || scaler.balance != Balance{}; }

  ScalerSettings scaler;
  std::optional<Error> lut_mistake;
  ColorSettings color;
  int size_multiple = 1;
  bool add_borders = true;
  uint32_t border_color = 0;
  BorderFill border_fill = BorderFill::color;
  double border_sigma = 0;
  Margins crop;
  Zoom zoom;
  GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
};

GParamSpec* scale_method_property();
GParamSpec* antialias_property();
Orientation orientation_of(GstVideoOrientationMethod method);

}  // namespace clvideo
