#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>

#include "support/harness.hpp"

namespace clvideo::test {

constexpr int kEndless = -1;

// A videotestsrc named `source`, then a caps filter named `tap`.
std::string source_of(int frames, const std::string& format = "GRAY8");
// Keeps upstream to its own memory, which it recycles.
constexpr const char* kForeignMemory = " ! identity drop-allocation=true";
// `scale`, a caps filter named `size`, and `blur`.
constexpr const char* kScaleAndBlur =
    " ! clscale name=scale add-borders=false ! capsfilter name=size "
    "caps=video/x-raw,width=32,height=24 ! clblur name=blur";
// The queue keeps frames on the device while later ones start.
constexpr const char* kQueuedSink = " ! queue max-size-buffers=3 ! fakesink";

// A pipeline in which every frame that reaches a fakesink is compared with the exact scale and blur
// of the one that left `tap` with the same timestamp. Frames from videotestsrc become noise first,
// so that no two in a process are alike.
class CheckedStream {
 public:
  struct Complaint {
    std::string source;  // the element's name
    std::string text;
  };
  struct Outcome {
    int right = 0;
    int unreadable = 0;
    std::vector<Complaint> errors;
    bool ended = false;
  };

  // A frame may have been blurred by any of `sigmas`.
  explicit CheckedStream(const std::string& description, std::vector<double> sigmas = {1.2});

  GstElement* get() const { return pipeline_.get(); }
  GstElement* operator[](const char* name) const { return pipeline_[name]; }
  void set(const char* element, const char* property, const std::string& value) const;
  // Waits until the state is reached.
  void change_to(GstState state) const;

  // From NULL to the end or the first error, and back to NULL.
  Outcome run();
  // These return early on an error.
  Outcome await_frames(int more);
  Outcome await_end();
  void forget_outcome();

 private:
  void on_input(GstPad* pad, GstPadProbeInfo* probe);
  void on_output(GstPad* pad, GstBuffer* buffer);
  void on_message(GstMessage* message);
  Outcome await(const std::function<bool()>& condition);

  std::vector<double> sigmas_;
  bool paints_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<GstClockTime, Image> inputs_;
  Outcome outcome_;
  Pipeline pipeline_;  // last, so that it stops first
};

// No error, and exactly so many right frames.
testing::AssertionResult is_complete(const CheckedStream::Outcome& outcome, int frames);
testing::AssertionResult has_no_error(const CheckedStream::Outcome& outcome);

}  // namespace clvideo::test
