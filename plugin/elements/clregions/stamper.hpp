#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>

#include "elements/clregions/branch.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// Stamps each frame that enters a tee, from when it is first asked for. Thread-safe.
class Stamper {
 public:
  // The pad keeps it for as long as it lives.
  static std::shared_ptr<Stamper> at(GstPad* sink_of_tee);

  uint64_t counter() const { return counter_; }

  struct Match {
    Moment moment;
    Time run_began;
  };
  // For a buffer that has lost its stamp. Nothing unless just one frame can have had that time.
  std::optional<Match> match(Time running_time) const;

 private:
  // Frames whose running times rise.
  struct Stretch {
    uint64_t run;
    Time run_began;
    Time offset;  // from running time to the moment's
    Time first;
    Time end;
  };

  void catch_up(GstPad* pad);
  void on_event(GstPad* pad, GstEvent* event);
  BufferPtr stamped(BufferPtr frame);
  Moment next_moment(GstBuffer* frame);
  void note(Time begin, Time end);

  static inline std::atomic<uint64_t> counters_ = 0;
  const uint64_t counter_ = ++counters_;
  mutable std::mutex mutex_;
  Branch branch_;
  Moment last_;
  bool starts_run_ = true;
  Time run_began_{};
  std::optional<Time> last_stated_;
  std::deque<Stretch> stretches_;  // since the last flush
  // Running times before this may belong to any of several frames.
  Time ambiguous_until_ = Time::min();
};

}  // namespace clvideo
