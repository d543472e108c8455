// What one side branch of clregions has found, by running time.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <span>

#include "plan/regions/shape.hpp"

namespace clvideo {

using Time = std::chrono::nanoseconds;

struct Timing {
  Time max_age = std::chrono::milliseconds(500);
  bool bridge = true;
  Time lead{};

  // How far past a frame the side buffer that it is bridged to may be.
  Time bridge_reach() const;
};

// One side buffer.
struct Sighting {
  Time time{};
  std::vector<Detection> detections;  // in fractions of the source
  Size source;
  bool has_framing = false;  // otherwise the source is the side buffer itself
  bool is_unknown = false;
  bool never_ages = false;
};

class Timeline {
 public:
  // One that goes back in time replaces those after it.
  void add(Sighting sighting);
  // No other sighting will come before this.
  void promise(Time next);
  // Whether no sighting that is still to come could change what the frame takes.
  bool is_settled_for(Time frame, const Timing& timing) const;

  struct Taken {
    std::vector<Detection> detections;
    bool is_unknown = false;
  };
  // `place` gives the map from a sighting's source to the frame. Earlier frames are forgotten.
  Taken take(Time frame, const Timing& timing, const std::function<Affine(const Sighting&)>& place);
  size_t size() const { return sightings_.size(); }

 private:
  using Iterator = std::deque<Sighting>::const_iterator;
  Iterator first_after(Time frame) const;
  // Null if it is too old.
  const Sighting* standing_at(Time frame, const Timing& timing) const;

  std::deque<Sighting> sightings_;
  Time promised_ = Time::min();
};

}  // namespace clvideo
