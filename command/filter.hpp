// A row of GStreamer elements that frames are pushed through.
#pragma once

#include <atomic>
#include <map>
#include <vector>

#include "media/frames.hpp"

namespace clvideo::command {

struct Stage {
  std::string element;  // each kind may occur once
  std::map<std::string, std::string> properties;
  // Sees each buffer before the element does, and may add metas.
  std::function<void(GstBuffer*)> before;
};

class Filter {
 public:
  // It is called on a thread of the filter's, and may throw.
  using Sink = std::function<void(const GstVideoFrame&)>;
  using Warn = std::function<void(const GError&)>;

  Filter(std::vector<Stage> stages, Sink sink, Warn warn);
  ~Filter() { gst_element_set_state(pipeline_.get(), GST_STATE_NULL); }
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  // These wait while the filter is full, and throw what has gone wrong in it.
  void push(Sample sample);
  void finish();
  // A field of an element's stats, or 0 if there is no such element.
  uint64_t count(const char* element, const char* field) const;

 private:
  GstElement* add(Stage& stage);
  void deliver(GstBuffer* buffer, GstPad* pad) noexcept;
  void read_messages(GstClockTime wait);

  std::vector<Stage> stages_;
  Sink sink_;
  Warn warn_;
  ObjectPtr<GstElement> pipeline_;
  ObjectPtr<GstPad> entry_;
  CapsPtr caps_;
  uint64_t pushed_ = 0;
  std::atomic<uint64_t> delivered_ = 0;
  bool has_sink_failed_ = false;
  bool has_ended_ = false;
};

}  // namespace clvideo::command
