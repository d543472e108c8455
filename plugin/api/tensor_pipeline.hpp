#pragma once

#include <atomic>

#include "gst/clvideo/clvideo.h"
#include "memory/memory_kinds.hpp"

namespace clvideo {

// uridecodebin ! cltensor ! appsink, playing.
class TensorPipeline {
 public:
  // As gst_clvideo_tensors_open() takes them.
  TensorPipeline(const char* source, const char* const* settings);

  // Null at the end, or when the time is up. An error is thrown after the batches that came before
  // it.
  MiniObjectPtr<GstSample> pull(GstClockTime timeout);
  bool has_ended() const { return has_ended_; }
  const MemoryKind& memory() const { return *memory_; }

 private:
  struct Stop {
    void operator()(GstElement* pipeline) const;
  };

  GstElement* add(const char* factory);
  void apply(std::string_view setting, GstElement* tensor);
  void throw_any_error();
  bool has_stalled();

  std::string source_;
  const MemoryKind* memory_ = &system_memory();
  std::atomic<bool> has_ended_ = false;
  std::atomic<bool> has_had_frames_ = false;
  std::unique_ptr<GstElement, Stop> pipeline_;
  std::atomic<gint64> last_busy_ = 0;
  GstElement* decoder_ = nullptr;
  GstElement* sink_ = nullptr;
};

}  // namespace clvideo
