#pragma once

#include <gst/video/video.h>

#include <functional>
#include <optional>

#include "elements/clredact/reminder.hpp"
#include "elements/detections/stamp.hpp"
#include "elements/metas/rotation_tag.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// The longer side of the picture that a detector sees by default.
constexpr int kDetectSize = 1280;

// What clredact's properties say about its detector's frames.
struct FeedSettings {
  int size = 0;
  unsigned every = 1;
  Time latency{};

  // From one detection to the next, with frames of this length.
  Time interval(Time frame) const {
    return std::min<Time>(every * std::min(frame, kLongest), kLongest);
  }
  // A frame that would be further than this from the last detection is not skipped.
  Time max_age(Time frame) const {
    return std::min(std::max({interval(frame) + frame, 2 * latency, Timing{}.max_age}), kLongest);
  }

  static constexpr Time kLongest = std::chrono::seconds(10);
};

// Chooses which frames clredact's detector sees, and at what size. It belongs to the thread of the
// queue before it.
class Feed {
 public:
  struct Neighbours {
    GstElement* queue;
    GstElement* size_filter;  // after the scaler that the feed is linked to
    std::function<FeedSettings()> settings;
    std::function<void(Time frame_duration)> on_rate;
  };

  // An element with a sink and a source pad.
  static GstElement* new_element(const char* name, Neighbours neighbours);

  Feed(GstPad* sink, GstPad* source, Neighbours neighbours)
      : sink_(sink), source_(source), neighbours_(std::move(neighbours)) {}

  GstFlowReturn on_frame(BufferPtr frame);
  bool on_event(MiniObjectPtr<GstEvent> event);
  void reset() {
    reminder_.reset();
    run_ = {};
  }

 private:
  // What waits in the queue of a live stream.
  struct Backlog {
    unsigned frames = 0;
    Time time{};
  };

  Backlog backlog_behind(GstBuffer* frame) const;
  bool may_skip(const Moment& moment, size_t bytes, const FeedSettings& settings,
                const Backlog& backlog) const;
  GstFlowReturn show(BufferPtr frame, const Moment& moment);
  GstFlowReturn show_last_skipped();
  void ask_for_size();
  Time frame_duration() const;

  GstPad* sink_;
  GstPad* source_;
  Neighbours neighbours_;
  std::optional<Reminder> reminder_;

  // What holds from a start to a stop.
  struct Run {
    GstVideoInfo info{};
    GstSegment segment{};
    RotationTag tag;
    Size asked_for;
    std::optional<bool> is_live;
    std::optional<Moment> last_shown;
    unsigned skipped = 0;  // since then
    // It is shown after all if no other frame follows closely.
    BufferPtr last_skipped;
    Moment last_skipped_at;
    Time last_detection_took{};
  };
  Run run_;
};

}  // namespace clvideo
