#pragma once

#include <gst/video/video.h>

#include <atomic>
#include <functional>
#include <string>

#include "pipeline/holders.hpp"

namespace clvideo::soak {

// Scales and blurs flat frames whose colour is their serial number. A flat frame comes out exact,
// so any pixel that is stale, torn or out of order shows.
class StampedStream {
 public:
  // Called on the source's thread with the number of frames that this run has made so far.
  using Progress = std::function<void(int frames)>;

  explicit StampedStream(const std::string& memory_path);
  ~StampedStream();
  StampedStream(const StampedStream&) = delete;
  StampedStream& operator=(const StampedStream&) = delete;

  // From NULL to the end and back. Throws on an error or a stall.
  void run(int frames, const Progress& progress);
  void change_size();

  std::string statistic(const char* name) const;
  long checked() const { return checked_; }
  long wrong() const { return wrong_; }
  // As the sink saw them.
  long size_changes() const { return size_changes_; }

 private:
  GstElement* child(const char* name) const;
  void stamp(GstPad* pad, GstBuffer* buffer);
  void check(GstPad* pad, GstBuffer* buffer);
  void await_end() const;

  ObjectPtr<GstElement> pipeline_;
  Progress progress_;
  int made_in_run_ = 0;
  int sizes_asked_ = 0;
  int last_width_ = 0;
  long stamped_ = 0;
  std::atomic<long> checked_ = 0;
  long wrong_ = 0;
  long size_changes_ = 0;
};

}  // namespace clvideo::soak
