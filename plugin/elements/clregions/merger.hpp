#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include "elements/clregions/frame_queue.hpp"
#include "elements/clregions/limits.hpp"
#include "elements/detections/mark_check.hpp"

namespace clvideo {

// Holds clregions' frames until the side branches have answered for them. It has to hold many,
// because the tee that feeds it must also feed those branches the later frames. Thread-safe.
//
// merger.cpp has what the sink pads do, and merger_output.cpp the source pad's task.
class Merger {
 public:
  Merger(GstElement* element, GstPad* sink, GstPad* source)
      : element_(element), sink_(sink), source_(source) {}

  Limits limits() const;
  void set_limit(std::string_view name, const GValue* value);
  void open();
  // Releases every thread.
  void close();
  void set_playing(bool is_playing);

  void add_side(GstPad* pad);
  void remove_side(GstPad* pad);
  // Has the tees that feed the side pads stamp their frames. It is best done before the first.
  void find_forks();
  GstFlowReturn add_side_buffer(GstPad* pad, GstBuffer* buffer);
  void on_side_event(GstPad* pad, GstEvent* event);

  GstFlowReturn add_frame(BufferPtr buffer);
  bool add_event(MiniObjectPtr<GstEvent> event);
  // Waits for what came before a serialized query, unless that waits for a side branch.
  bool ask_downstream(GstQuery* query);
  // Goes to the frames' source, and then to each side branch that has a source of its own.
  bool seek(GstEvent* event);
  // Asks upstream on every pad.
  Upstream measure_upstream();

  // Sends one frame or event on, or waits for a change. False once closed.
  bool serve();

 private:
  using Lock = std::unique_lock<std::mutex>;
  using SidePtr = std::shared_ptr<Side>;
  using SidePads = std::vector<std::pair<ObjectPtr<GstPad>, SidePtr>>;

  void wake();
  SidePads side_pads() const;
  bool is_refusing() const { return !is_open_ || run_.is_flushing; }
  bool is_at_capacity() const;
  bool has_room_for_frame() const;
  bool has_room_for(const SidePtr& side) const;
  bool flush(MiniObjectPtr<GstEvent> event);
  void warn_once(Lock& lock, const std::string& message);

  Timing timing() const;
  Timeline::Awaits awaits(const SidePtr& side) const;
  // These are true if the first frame is to go on now.
  bool await_results(Lock& lock);
  bool await_deadline(Lock& lock);
  bool await_timeout(Lock& lock);
  Findings findings_for_first_frame(bool& is_seen_turned);
  void send_frame(Lock& lock);
  void send_event(Lock& lock);

  GstElement* element_;
  GstPad* sink_;
  GstPad* source_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t changes_ = 0;
  GstClockID alarm_ = nullptr;
  Limits limits_;
  std::map<GstPad*, SidePtr> sides_;
  bool is_open_ = false;
  bool is_playing_ = false;
  int seeks_ = 0;  // that are on their way upstream

  // What holds from a start to a stop.
  struct Run {
    Branch branch;
    MarkCheck mark_check;
    FrameQueue queue;
    Jumps jumps;
    Upstream upstream;
    std::optional<Time> first_arrival;
    std::map<SidePtr, std::optional<Time>> first_results;  // when they came, by the clock
    // Released pads. Their results still count, and frames are unknown until each is replaced.
    std::vector<SidePtr> released;
    std::set<std::string> warnings;
    uint64_t segments_done = 0;
    size_t frame_bytes = 0;
    Side::Clock::time_point last_moved;
    GstFlowReturn flow = GST_FLOW_OK;
    bool is_flushing = false;
    bool is_sending = false;
    bool is_starved = false;  // the first frame waits for a side branch
    bool may_get_first_side = true;
    bool has_ended = false;
    bool has_announced = false;
    bool has_asked_early = false;
  };
  Run run_;
};

}  // namespace clvideo
