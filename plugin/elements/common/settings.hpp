#pragma once

#include <memory>
#include <string>

#include "compute/executor.hpp"

namespace clvideo {

struct DeviceSettings {
  std::string name;
  bool is_default = true;  // nobody has set the property, so the pipeline's device will do
  Executor::Settings executor;

  bool operator==(const DeviceSettings&) const = default;
};

// An element's properties at one moment. A frame takes one such snapshot when it arrives, and all
// that is decided about the frame is decided from it. Elements add their own fields.
struct Settings {
  virtual ~Settings() = default;

  template <typename Own>
  const Own& as() const {
    return dynamic_cast<const Own&>(*this);
  }

  DeviceSettings device;
};
using SettingsPtr = std::shared_ptr<const Settings>;

}  // namespace clvideo
