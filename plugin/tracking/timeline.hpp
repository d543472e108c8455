// What one side branch of clregions has found, and what each frame takes of it.
#pragma once

#include <deque>

#include "tracking/bridging.hpp"

namespace clvideo {

// Which frame a buffer is, or was made from.
struct Moment {
  uint64_t counter = 0;  // who gave out the moments; those of two counters cannot be compared
  uint64_t run = 0;      // it rises at each break in the stream, and nothing is bridged across one
  Time time{};           // it rises within a run
  // For times that a container may have rounded. A stamp is exact, and has none.
  std::optional<Time> tolerance;
  // The buffer had no time of its own, as in a folder of photos, so it has nothing to do with its
  // neighbours.
  bool is_counted = false;
};

struct Timing {
  Time max_age = std::chrono::milliseconds(500);
  bool bridge = true;
  Time lead{};
  Time hold{};

  // How far past a frame the result that it is bridged to may be.
  Time bridge_reach() const;
};

// The picture that a result's positions are fractions of.
struct Basis {
  bool is_shared = false;  // the one at the tee that feeds the frames too; otherwise the rest tells
  Size source;
  bool has_framing = false;      // otherwise the source is the side buffer itself
  bool is_all_of_source = true;  // upright and uncropped
  bool is_turned = false;        // the detector saw it turned or mirrored

  bool is_like(const Basis& other) const;
};

// One side buffer.
struct Result {
  Moment moment;
  Time running_time{};
  Detections detections;
  Basis basis;
  std::optional<Doubt> doubt;
};

class Timeline {
 public:
  // A frame, and what is known of those after it in its run.
  struct Frame {
    Moment moment;
    bool is_blend = false;  // it or its result mixes the pictures of neighbouring frames
    Time newest{};
    bool newest_is_last = false;
  };
  enum class Awaits { nothing, results, frames };

  void add(Result result);
  // One came that fits no frame. It may have been the last, so the last frames take no older one.
  void note_lost_result() { has_lost_result_ = true; }
  // No other result of that run will come before this.
  void promise(const std::optional<Moment>& next) { promised_ = next; }
  // What could still change the frame's result. `has_ended`: no more results will come for its run.
  Awaits awaits(const Frame& frame, const Timing& timing, bool has_ended) const;
  // Whether there is a result for its newest frame, or a later one.
  bool reaches(const Frame& frame) const;
  // Nothing if the frame is unknown. Frames must come in order.
  std::optional<Result> take(const Frame& frame, const Timing& timing, bool has_ended);
  // What this frame and later ones have no use for.
  void forget_before(const Moment& frame);
  void forget_oldest();

  size_t size() const { return results_.size(); }
  size_t bytes() const { return bytes_; }

 private:
  struct Entry : Result {
    Time shown_for{};  // videorate repeats a frame that stays on the screen
  };
  struct Neighbours {
    const Entry* earlier = nullptr;  // null if it is too old
    const Entry* own = nullptr;
    const Entry* later = nullptr;  // null if it is too far
  };

  Neighbours neighbours_of(const Moment& frame, const Timing& timing) const;
  bool is_over(const Moment& frame, bool has_ended) const;

  std::deque<Entry> results_;
  size_t bytes_ = 0;
  std::optional<Moment> promised_;
  bool has_lost_result_ = false;
  uint64_t bridged_run_ = 0;
  Bridging bridging_;  // it is fed only as far as frames need it
};

}  // namespace clvideo
