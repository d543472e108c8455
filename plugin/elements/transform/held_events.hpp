#pragma once

#include <gst/gst.h>

#include <utility>
#include <vector>

#include "pipeline/holders.hpp"

namespace clvideo {

// GStreamer's macros for these mix two enumerations, which C++20 deprecates.
bool is_flagged(const GstEvent* event, GstEventTypeFlags flag);
bool is_serialized(const GstQuery* query);

// A stream's first caps, and the events after them, kept back until its first frame. Tags come
// after caps, and a rotation tag would change them. It belongs to the streaming thread.
class HeldEvents {
 public:
  // These stand in for a frame, or begin another stream.
  static bool ends_holding(const GstEvent* event);

  // Takes the event, if it is one to keep.
  void offer(MiniObjectPtr<GstEvent>& event, bool awaits_tags);
  bool is_holding() const { return !events_.empty(); }
  std::vector<MiniObjectPtr<GstEvent>> release();

 private:
  bool awaits_first_caps_ = true;
  std::vector<MiniObjectPtr<GstEvent>> events_;
};

}  // namespace clvideo
