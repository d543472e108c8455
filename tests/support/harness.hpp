// Elements and pipelines under test.
#pragma once

#include <gst/check/gstharness.h>
#include <gtest/gtest.h>

#include <string>

#include "support/image.hpp"

namespace clvideo::test {

// A field of an element's `stats`.
uint64_t count_of(GstElement* element, const char* field);
std::string text_of(GstElement* element, const char* field);
// An error's or a warning's text and debug details.
std::string text_in(GstMessage* message);
// Those of the next message of a type, or "" if there is none.
std::string pop_message(GstBus* bus, GstMessageType type);

// One element, given as in gst-launch-1.0, that is pushed and pulled by hand.
class Harness {
 public:
  Harness(const std::string& element, const std::string& input_caps,
          const std::string& output_caps = "",
          const std::function<void(GstElement*)>& before_start = {});
  ~Harness();
  Harness(const Harness&) = delete;
  Harness& operator=(const Harness&) = delete;

  GstHarness* get() const { return harness_; }
  GstElement* element() const { return harness_->element; }
  void set(const char* property, const std::string& value) const;

  // The constructor does this, unless its input caps are empty.
  void set_caps(const std::string& caps) const;
  // As a flushing seek does.
  void flush() const;

  // Null if no frame came out.
  BufferPtr push_and_pull(BufferPtr buffer) const;
  // These throw, with the element's error, if no frame comes out.
  Image process(BufferPtr buffer) const;
  Image process(const Image& image) const { return process(image.to_buffer()); }
  ObjectPtr<GstBufferPool> offered_pool() const;
  // The image in a buffer from the pool that the element offers.
  BufferPtr pooled(const Image& image) const;

  CapsPtr output_caps() const;
  GstVideoInfo output_info() const;
  std::string message(GstMessageType type) const { return pop_message(bus_.get(), type); }
  GstBus* bus() const { return bus_.get(); }

 private:
  ObjectPtr<GstBus> bus_;
  GstHarness* harness_;
};

// Runs `action` whenever the element sends an allocation query, for as long as this lives.
class OnAllocationQuery {
 public:
  OnAllocationQuery(GstElement* element, std::function<void(GstQuery*)> action);
  ~OnAllocationQuery() { gst_pad_remove_probe(pad_.get(), probe_); }
  OnAllocationQuery(const OnAllocationQuery&) = delete;
  OnAllocationQuery& operator=(const OnAllocationQuery&) = delete;

 private:
  std::function<void(GstQuery*)> action_;
  ObjectPtr<GstPad> pad_;
  gulong probe_;
};

class Pipeline {
 public:
  explicit Pipeline(const std::string& description);
  ~Pipeline();
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  GstElement* get() const { return pipeline_.get(); }
  GstBus* bus() const { return GST_ELEMENT_BUS(get()); }
  // Lives as long as the pipeline.
  GstElement* operator[](const char* name) const;
  // Plays to the end, and returns the first error, or "".
  std::string run() const;
  // Null once the stream has ended.
  MiniObjectPtr<GstSample> pull(const char* appsink) const;
  // Every frame that an appsink gets until the stream ends. Starts the pipeline if need be.
  std::vector<Image> frames(const char* appsink) const;

 private:
  ObjectPtr<GstElement> pipeline_;
};

// A suite that runs once for each memory path.
class OnEveryPath : public testing::TestWithParam<const char*> {
 protected:
  // "clblur sigma=2" with this run's memory-path.
  static std::string on_path(const std::string& element) {
    return element + " memory-path=" + GetParam();
  }
  // Asserts that the path really ran, by its name and by the transfers that go with it.
  static void expect_path(GstElement* element);
  // For an element whose frames come from another of ours, and so need no upload.
  static void expect_path_by_name(GstElement* element);
};

#define INSTANTIATE_FOR_EVERY_PATH(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(Paths, Suite, testing::Values("svm", "image", "buffer"), \
                           [](const auto& path) { return std::string(path.param); })

}  // namespace clvideo::test
