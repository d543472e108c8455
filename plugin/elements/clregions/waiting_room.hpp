#pragma once

#include <gst/base/gstaggregator.h>

#include <condition_variable>
#include <map>
#include <mutex>

#include "elements/clregions/side.hpp"

namespace clvideo {

// Where clregions' frames, and the events between them, wait for the side branches. Thread-safe.
//
// GstAggregator's own queues take one frame and then block, which would stop the tee that has to
// feed a side branch the later frames.
class WaitingRoom {
 public:
  explicit WaitingRoom(GstAggregator* element) : element_(element) {}

  Timing timing() const;
  void set_timing(const Timing& timing);
  void open();
  // Releases every thread.
  void close();

  void add_side(GstPad* pad, bool takes_masks);
  void remove_side(GstPad* pad);
  GstFlowReturn add_side_buffer(GstPad* pad, GstBuffer* buffer, std::optional<GQuark> mask_type);
  void on_side_event(GstPad* pad, GstEvent* event);

  GstFlowReturn add_frame(BufferPtr frame);
  bool add_event(MiniObjectPtr<GstEvent> event);
  // Waits for what came before a serialized query, unless that waits for a side branch.
  bool ask_downstream(GstQuery* query);
  // Goes to the frames' source, and then to each side branch that did not follow.
  bool seek(GstPad* main, GstEvent* event);

  // Sends one frame or event on, or waits for a change. False once closed.
  bool serve();

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Item {
    BufferPtr frame;
    MiniObjectPtr<GstEvent> event;
    Time time{};
    Rect visible;
  };

  void wake();
  bool is_refusing() const { return !is_open_ || is_flushing_; }
  bool is_awaited(const Side& side) const;
  bool has_room_for(Time frame) const;
  bool has_room_for(const Side& side) const;
  bool flush(MiniObjectPtr<GstEvent> event);
  // These are true if the first frame is to go on now.
  bool await_sides(Lock& lock);
  bool await_deadline(Lock& lock, GstClock* clock, GstClockTime latency);
  bool await_stall(Lock& lock);
  void send_frame(Lock& lock, Item item);
  void send_event(Lock& lock, MiniObjectPtr<GstEvent> event);

  GstAggregator* element_;
  Branch main_;  // the main pad's thread has it to itself

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t changes_ = 0;
  GstClockID alarm_ = nullptr;
  Timing timing_;
  std::map<GstPad*, std::shared_ptr<Side>> sides_;
  std::deque<Item> queue_;
  std::optional<Time> last_time_;
  std::chrono::steady_clock::time_point last_moved_;
  GstFlowReturn flow_ = GST_FLOW_OK;
  int seeks_ = 0;
  bool frames_have_rate_zero_ = false;
  bool is_open_ = false;
  bool is_flushing_ = false;
  bool is_sending_ = false;
  bool is_starved_ = false;  // the first in the queue waits for a side branch
  bool has_ended_ = false;
  bool has_warned_ = false;
  bool has_asked_early_ = false;
};

}  // namespace clvideo
