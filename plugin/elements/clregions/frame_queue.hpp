#pragma once

#include <gst/gst.h>

#include <deque>
#include <map>

#include "elements/clregions/side.hpp"

namespace clvideo {

struct WaitingFrame {
  BufferPtr buffer;
  Size size;
  Rect visible;
  std::optional<Doubt> doubt;  // about the regions that it came with
  std::optional<Time> running_time;
  std::optional<Time> arrival;  // by the pipeline's clock
  uint64_t segments_before = 0;
  Provenance own;  // as a stream from another source would know it
  std::map<std::shared_ptr<const Side>, Provenance>
      for_sides;  // those that there were when it came

  const Provenance& provenance(const std::shared_ptr<const Side>& side) const;
};

// The frames that clregions holds, and the events between them.
class FrameQueue {
 public:
  struct Item {
    std::optional<WaitingFrame> frame;
    MiniObjectPtr<GstEvent> event;
    Time position{};  // how much of the stream came before it, whatever the timestamps did
  };

  // `duration` is for a frame whose time does not follow on from the last one's.
  void push(WaitingFrame frame, Time duration);
  void push(MiniObjectPtr<GstEvent> event);
  Item pop();

  bool empty() const { return items_.empty(); }
  // Null if there is nothing, or an event is first.
  const WaitingFrame* first_frame() const;
  Request request_for(const std::shared_ptr<const Side>& side) const;
  // From the first frame to the last.
  Time span() const { return empty() ? Time{} : position_ - items_.front().position; }
  size_t frames() const { return frames_; }
  size_t size() const { return items_.size(); }
  size_t bytes() const { return bytes_; }

 private:
  std::deque<Item> items_;
  size_t frames_ = 0;
  size_t bytes_ = 0;
  Time position_{};
  std::optional<Time> last_time_;
};

}  // namespace clvideo
