#pragma once

#include "base/geometry.hpp"

namespace clvideo {

// The part of a larger stored picture that goes on when a frame keeps the caps' size.
struct CropWindow {
  Rect area;   // in the stored picture, on whole chroma samples
  Rect shown;  // what a crop meta is to select of it; empty if the crop does not fit

  // `visible` is the input's crop, and lies in `stored`.
  static CropWindow around(const Rect& visible, Size stored, Size frame, Size alignment);
};

}  // namespace clvideo
