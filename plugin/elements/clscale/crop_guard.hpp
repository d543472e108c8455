#pragma once

#include <functional>

#include "elements/clscale/scale_properties.hpp"

namespace clvideo {

// Refuses a crop that is set while playing and leaves nothing. It looks when a frame comes, because
// a window that is moved one side at a time may be empty in between.
class CropGuard {
 public:
  // The element's latest settings, once it has its last good crop back.
  SettingsPtr vetted(GstElement* element, Size picture, const std::function<SettingsPtr()>& latest);

 private:
  std::optional<Margins> good_;
  bool has_warned_ = false;
};

}  // namespace clvideo
