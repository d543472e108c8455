// Where a side branch parts from the frames' branch, and what that proves about their buffers.
#pragma once

#include "elements/clregions/stamper.hpp"
#include "elements/detections/stamp.hpp"
#include "elements/detections/upstream.hpp"

namespace clvideo {

// Which frame a buffer shows, and where.
struct Provenance {
  std::optional<Moment> moment;
  std::vector<Appearance> views;  // of the picture at the tee, if there is a tee
  std::optional<Doubt> doubt;     // it is set if there is no moment
  bool is_blend = false;          // as Timeline::Frame has it
  // Only for a buffer that has lost its stamp: when its run began.
  std::optional<Time> run_began;
};

class Fork {
 public:
  // From the links as they are now. The tee, if there is one, stamps its frames from now on.
  Fork(GstPad* frames, GstPad* side);

  // One source feeds both, so holding either branch up may stop the other.
  bool is_shared() const { return is_shared_; }
  bool has_tee() const { return has_tee_; }
  // Frames leave through an appsink, and an application's answers return through an appsrc.
  bool is_loop() const { return is_loop_; }

  // `own` is the buffer's moment by its own stream's times.
  Provenance of_frame(GstBuffer* buffer, const Branch& branch, const Moment& own) const {
    return traced(to_frames_, buffer, branch, own);
  }
  Provenance of_side_buffer(GstBuffer* buffer, const Branch& branch, const Moment& own) const {
    return traced(to_side_, buffer, branch, own);
  }
  // For a time that belongs to no buffer.
  std::optional<Moment> moment_at(Time running_time, const Branch& branch) const;

 private:
  bool find_loop(GstPad* side, const Hops& before_frames);
  void part_at(const Hop& tee, const Hops& before_frames, const Hops& before_side);
  Provenance traced(const Passage& passage, GstBuffer* buffer, const Branch& branch,
                    const Moment& own) const;

  bool is_shared_ = false;
  bool is_loop_ = false;
  bool has_tee_ = false;
  bool is_blend_ = false;
  std::shared_ptr<Stamper> stamper_;  // null unless the tee carries raw video
  Passage to_frames_;
  Passage to_side_;
};

}  // namespace clvideo
