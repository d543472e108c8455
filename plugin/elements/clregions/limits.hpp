// How long clregions waits, and how much it holds meanwhile.
#pragma once

#include <gst/gst.h>

#include <vector>

#include "tracking/timeline.hpp"

namespace clvideo {

constexpr size_t kMostHeldBytes = size_t{1} << 30;
constexpr size_t kMostHeldFrames = 4096;
// videorate, for one, gives a frame up only when it has the next.
constexpr size_t kSpareFrames = 4;
// A branch may have to load a model or build its programs first.
constexpr Time kStartUp = std::chrono::seconds(2);

struct Upstream {
  bool is_live = false;
  Time latency{};  // the longest of any pad's
};

// The element's properties.
struct Limits {
  Timing timing;
  Time latency = std::chrono::milliseconds(500);
  Time timeout = std::chrono::seconds(10);

  static std::vector<GParamSpec*> specs();
  void set(std::string_view name, const GValue* value);
  void get(std::string_view name, GValue* value) const;

  Time added_latency() const { return latency + timing.lead; }
  // How much of the stream it holds even while no frame waits.
  Time steady_hold(const Upstream& upstream) const;
  // How much it needs to hold for a detector that keeps no frames back.
  Time needed_hold(const Upstream& upstream) const;
  // Raises the least number of buffers that an allocation query asks for to match that.
  void ask_for_buffers(GstQuery* allocation, const Upstream& upstream) const;
};

}  // namespace clvideo
