// Settings that are valid, but leave in the clear what their author must have meant to cover.
#pragma once

#include <set>

#include "elements/clblur/blur_properties.hpp"
#include "elements/detections/detections.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {

// Each kind is posted once.
class RegionWarnings {
 public:
  explicit RegionWarnings(GstElement* element) : element_(element) {}

  void on_event(GstEvent* event, const BlurProperties& settings);
  // `frame` is the size that zones are laid out in.
  void on_frame(const BlurProperties& settings, Size frame, bool is_turn_missed);
  // For each frame, while `roi` is set.
  void on_detections(const BlurProperties& settings, std::span<const Detection> detections,
                     bool any_selected);
  void on_unselected_type(const RoiTypes& roi, GQuark type);
  // For each frame. Unlike the others, these are posted again after a time with no doubt.
  void on_doubt(const std::optional<Doubt>& doubt);

 private:
  void check_zones(std::span<const Zone> zones, Size frame);
  void warn_of_idle_roi(const BlurProperties& settings);
  void post(const std::string& kind, const std::string& message);

  GstElement* element_;
  std::set<std::string> posted_;
  std::optional<Size> frame_;
  std::set<Doubt> doubts_posted_;
  unsigned frames_without_doubt_ = 0;
  bool has_selected_ = false;
  bool has_looked_ = false;
  unsigned frames_with_detections_ = 0;
  std::set<GQuark> types_seen_;
};

}  // namespace clvideo
