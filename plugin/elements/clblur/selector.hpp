#pragma once

#include <atomic>

#include "elements/clblur/warnings.hpp"
#include "elements/detections/mark_check.hpp"
#include "elements/metas/rotation_tag.hpp"
#include "shapes/zone_layout.hpp"
#include "tracking/box_memory.hpp"

namespace clvideo {

struct RegionCounts {
  std::atomic<uint64_t> boxes_seen = 0;
  std::atomic<uint64_t> boxes_covered = 0;
  std::atomic<uint64_t> frames_covered_whole = 0;
};

// Decides what clblur covers on each frame of one run. In doubt, that is all of it.
class Selector {
 public:
  Selector(GstElement* element, GstPad* sink, RegionCounts& counts)
      : sink_(sink), warnings_(element), counts_(counts) {}

  void on_event(GstEvent* event, const BlurProperties& settings);
  // Also for a frame that QoS then drops, which may be the only one with a box on it.
  void on_arrival(GstBuffer* buffer, const BlurProperties& settings);
  // For the frame that arrived last. `visible` is where zones are laid out, and `origin` the corner
  // of `picture`, both in the buffer.
  Selection select(const BlurProperties& settings, const Rect& visible, Position origin,
                   const Picture& picture);

 private:
  bool is_wanted(const RoiTypes& roi, GQuark type);

  GstPad* sink_;
  RegionWarnings warnings_;
  RegionCounts& counts_;
  BoxMemory held_;
  MarkCheck mark_check_;
  RotationTag tag_;
  ZoneLayout zones_;
  Size frame_;
  std::string verdicts_are_for_;
  std::map<GQuark, bool> verdicts_;

  // Of the last frame.
  std::optional<Doubt> doubt_;
  Orientation turn_;  // that its tag asks for, unless it has been made
  bool is_seen_turned_ = false;
};

}  // namespace clvideo
