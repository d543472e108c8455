#include "elements/clscale/crop_guard.hpp"

#include "pipeline/reporter.hpp"

namespace clvideo {

SettingsPtr CropGuard::vetted(GstElement* element, Size picture,
                              const std::function<SettingsPtr()>& latest) {
  for (bool is_refused = false;; is_refused = true) {
    SettingsPtr settings = latest();
    const Margins& crop = settings->as<ScaleProperties>().crop;
    const std::optional<std::string> objection = crop.objection(picture);
    if (!objection) {
      good_ = crop;
      // A controller may ask for too much on frame after frame.
      has_warned_ = is_refused;
    }
    if (!objection || !good_ || good_->objection(picture)) return settings;
    g_object_set(element, "crop-left", good_->left, "crop-right", good_->right, "crop-top",
                 good_->top, "crop-bottom", good_->bottom, nullptr);
    if (!std::exchange(has_warned_, true))
      post_warning(element, *objection + " The last crop stays.");
  }
}

}  // namespace clvideo
