// Where the objects of some results may be on a frame near them.
#pragma once

#include <map>
#include <span>

#include "tracking/tracker.hpp"

namespace clvideo {

// A frame's place among the results.
struct Interval {
  Time frame{};
  // The first and last of the results that it takes whole.
  Time from{};
  Time to{};
  bool follows_motion = false;  // objects may have moved since `from`
  bool is_at_end = false;       // no later result will tell which way
  Time lead{};
  Time hold{};
};

// The tracks of every type in a run of results.
class Bridging {
 public:
  // Times must rise.
  void add(Time time, std::span<const Detection> detections);
  Time last_time() const { return last_time_; }
  // `taken_whole` are the detections from `interval.from` to `interval.to`. Frames must come in
  // order.
  Detections detections_in(const Interval& interval, std::span<const Detection> taken_whole);

 private:
  using Kind = std::pair<uint32_t, bool>;  // a type, and whether it is a mask with no box

  std::map<Kind, Tracker> trackers_;
  Time last_time_ = Time::min();
};

}  // namespace clvideo
