// Follows objects of one type from one set of detections to the next.
#pragma once

#include <chrono>
#include <vector>

#include "shapes/shape.hpp"

namespace clvideo {

using Time = std::chrono::nanoseconds;

struct Destination {
  Box box;
  float confidence;

  bool operator==(const Destination&) const = default;
};

// An object at one time. Velocities are distances for each tick of Time.
struct Observation {
  Detection detection;
  Box box;  // round the object, which may be one of several in the detection's mask
  Time time{};
  Point velocity;  // from the likeliest earlier box, however far that was
  Point trend;     // smoothed, and only from boxes that overlap, so it holds for longer
  // Those of the next set that it may have moved to, if none was surely the same object.
  std::vector<Destination> may_reach;
  bool may_be_reached = false;  // it is such a destination

  Box moved(Point by_tick, Time until) const;
};

// Oldest first, and never empty.
using Track = std::vector<Observation>;

// A track goes on only where two boxes are surely one object. In doubt there are two tracks, so
// that both places stay covered.
class Tracker {
 public:
  // A trend is the mean of about this long.
  explicit Tracker(Time smoothing = {}) : smoothing_(smoothing) {}

  // Times must rise. It fills in all but each observation's detection and box.
  void add(Time time, std::vector<Observation> found);
  // Drops the tracks that end before `time`, and of the others all but the last observation before
  // it.
  void forget_before(Time time);
  // Roughly in the order of their first observations.
  std::vector<Track>& tracks() { return tracks_; }
  const std::vector<Track>& tracks() const { return tracks_; }

 private:
  using Matches = std::vector<std::optional<size_t>>;  // the track of each new observation

  Matches match_overlapping(Time time, std::vector<Observation>& found) const;
  void pair_the_rest(Time time, std::vector<Observation>& found, const Matches& matches);

  Time smoothing_;
  Time last_time_ = Time::min();
  std::vector<Track> tracks_;
};

}  // namespace clvideo
