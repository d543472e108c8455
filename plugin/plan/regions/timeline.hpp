// What one side branch of clregions has found, by running time.
#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <span>

#include "plan/regions/shape.hpp"

namespace clvideo {

using Time = std::chrono::nanoseconds;

// Containers and videorate round times, so those this close are one moment.
constexpr Time kSameMoment = std::chrono::milliseconds(1);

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
  Detections detections;  // in fractions of the source
  Size source;
  bool has_framing = false;      // otherwise the source is the side buffer itself
  bool is_all_of_source = true;  // upright and uncropped
  std::optional<Unknown> unknown;
  bool never_ages = false;
};

class Timeline {
 public:
  // One that goes back in time replaces those after it.
  void add(Sighting sighting);
  // No other sighting will come before this.
  void promise(Time next);
  void forget_promise() { promised_ = Time::min(); }
  // Whether no sighting that is still to come could change what the frame takes.
  bool is_settled_for(Time frame, const Timing& timing, bool trusts_promise = true) const;

  struct Taken {
    Detections detections;
    std::optional<Unknown> unknown;
  };
  // The map from a sighting's source to the frame, if that is known.
  using Place = std::function<std::optional<Affine>(const Sighting&)>;
  // Earlier frames are forgotten.
  Taken take(Time frame, const Timing& timing, const Place& place);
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
