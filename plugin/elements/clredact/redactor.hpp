#pragma once

#include <atomic>

#include "elements/clredact/feed.hpp"
#include "elements/clredact/handler.hpp"
#include "elements/common/properties.hpp"

namespace clvideo {

// The inside of clredact. Thread-safe.
//
//   tee ! clregions ! clblur
//   tee ! queue ! feed ! clscale ! capsfilter ! (the detector) ! clregions
class Redactor {
 public:
  static std::vector<GParamSpec*> specs();

  explicit Redactor(GstBin* bin);

  Handler& handler() { return handler_; }
  void set_property(const char* name, const GValue* value);
  void get_property(const char* name, GValue* value) const;
  // Puts in the detector that the settings ask for. Throws if there is none.
  void start();
  void stop();

 private:
  GstElement* add(GstElement* element);
  GstElement* add(const char* factory, const char* name);
  void add_probes();
  GstElement* new_detector() const;
  FeedSettings feed_settings() const;
  void retime();

  GstBin* bin_;
  Handler handler_;
  GstElement* tee_;
  GstElement* regions_;
  GstElement* blur_;
  GstElement* queue_;
  GstElement* scaler_;
  GstElement* size_filter_;
  GstElement* converter_;  // for a detector that takes other pictures than ours
  GstElement* detector_ = nullptr;
  std::atomic<bool> needs_handler_ = false;
  std::atomic<uint64_t> frames_detected_ = 0;

  mutable std::mutex mutex_;
  std::string model_;
  std::string description_;
  FeedSettings feed_;
  Time frame_duration_{};
};

}  // namespace clvideo
