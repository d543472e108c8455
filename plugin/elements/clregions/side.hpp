#pragma once

#include "elements/clregions/fork.hpp"
#include "elements/clregions/reading.hpp"

namespace clvideo {

// A frame, as one side pad's results are to be found for it.
struct Request {
  Provenance provenance;
  Timeline::Frame frame;
  std::optional<Time> running_time;
  uint64_t segments_before = 0;  // that the frames' branch had done
};

// One side pad of clregions. Its thread may use reader() and branch() at any time; all else needs
// the queue's lock.
class Side {
 public:
  using Clock = std::chrono::steady_clock;

  Side(std::string name, bool takes_masks) : name_(std::move(name)), takes_masks_(takes_masks) {}

  const std::string& name() const { return name_; }
  bool takes_masks() const { return takes_masks_; }
  SideReader& reader() { return reader_; }
  const Branch& branch() const { return branch_; }

  // It gives a reason if the buffer belongs to no frame that can be named.
  std::optional<Doubt> add(GstBuffer* buffer, Findings findings, const Fork& fork,
                           const Jumps& jumps, bool is_set_still);
  void on_event(GstEvent* event, const Fork& fork);
  // It has taken a seek, and will go on even if it had ended.
  void expect_more() { has_ended_ = is_between_segments_ = false; }
  // Frames go on without it, until it gives another result.
  void give_up() { is_given_up_ = true; }

  // `is_seeking`: an end that it has reached may be about to be undone.
  Timeline::Awaits awaits(const Request& request, const Timing& timing, bool is_seeking) const;
  // Whether it has a result for the newest frame of the request.
  bool has_answered(const Request& request) const { return timeline_.reaches(request.frame); }
  // Nothing if it has no result for the frame.
  std::optional<Result> take(const Request& request, const Timing& timing);
  void forget_before(const Request& request, const Timing& timing);
  void forget_oldest();

  // Its pictures stand for any frame, also after a seek.
  bool is_still() const {
    return is_set_still_ || (has_ended_ && may_be_one_picture_ && pictures_ > 0);
  }
  bool is_flushing() const { return is_flushing_; }
  bool shares_source() const { return shares_source_; }
  bool is_full() const;
  size_t bytes() const { return timeline_.bytes(); }
  Clock::time_point last_heard() const { return last_heard_; }

 private:
  bool has_ended_for(const Request& request) const;
  bool is_in_step(const Provenance& answer, const Moment& own);

  std::string name_;
  bool takes_masks_;
  SideReader reader_;
  Branch branch_;
  Timeline timeline_;
  std::deque<Result> stills_;
  Clock::time_point last_heard_;
  uint64_t pictures_ = 0;  // since the last flush
  uint64_t segments_done_ = 0;
  std::optional<uint64_t> run_in_step_;
  bool is_early_ = false;
  bool may_be_one_picture_ = true;
  bool is_set_still_ = false;
  bool shares_source_ = false;
  bool is_flushing_ = false;
  bool has_ended_ = false;
  bool is_between_segments_ = false;
  bool is_given_up_ = false;
};

}  // namespace clvideo
