// What changes when the driver's calls set the rate, and what does not.
#include <thread>

#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

TEST(Crowd, OnASlowDriverGetsRightFramesWithFewerEventsAndImages) {
  in_own_process(posing_as("discrete,nvidia"), [] {
    constexpr int frames = 24;
    const auto events_for_each_of = [](int pipelines) {
      const long before = calls_starting_with(layer::kEventsMade);
      std::vector<std::jthread> threads(pipelines);
      for (int i = 0; i < pipelines; ++i) {
        threads[i] = std::jthread([memory = i % 4 == 3 ? kForeignMemory : ""] {
          CheckedStream stream(source_of(frames) + memory + kScaleAndBlur + kQueuedSink);
          EXPECT_TRUE(is_complete(stream.run(), frames));
        });
      }
      threads.clear();
      return (calls_starting_with(layer::kEventsMade) - before) / pipelines;
    };
    events_for_each_of(1);
    test_layer().inject({.flush_time = 2ms});
    const long alone = events_for_each_of(1);
    const long images = calls_starting_with("clEnqueueWriteImage");
    EXPECT_EQ(images, 2 * frames);
    EXPECT_LT(events_for_each_of(8), alone - frames / 4);
    EXPECT_LT(calls_starting_with("clEnqueueWriteImage") - images, 8 * frames * 3 / 4);
  });
}

// Two blurs in a row, whose work can be made to wait in line behind another element's.
class QueuedChain {
 public:
  QueuedChain() {
    // After this no lane has anything to allocate, or to ask the driver.
    for (int frame = 0; frame < 12; ++frame) {
      other_.process(shared(for_other_));
      read(push().second);
    }
  }

  // Returns the output of each.
  std::pair<BufferPtr, BufferPtr> push_behind_another(const layer::Faults& faults) const {
    const long flushes = calls_starting_with("clFlush");
    test_layer().inject({.flush_time = 1s});
    const std::jthread holder([&] { other_.push_and_pull(shared(for_other_)); });
    while (calls_starting_with("clFlush") == flushes) std::this_thread::sleep_for(1ms);
    std::this_thread::sleep_for(50ms);
    test_layer().inject(faults);
    return push();
  }
  Image read(const BufferPtr& frame) const { return Image::from_buffer(frame.get(), input.info); }

  const Image input = Image::noise(raw_caps("GRAY8", 48, 32));

 private:
  static BufferPtr shared(const BufferPtr& frame) { return BufferPtr(gst_buffer_ref(frame.get())); }
  std::pair<BufferPtr, BufferPtr> push() const {
    const BufferPtr between = first_.push_and_pull(shared(for_first_));
    return {shared(between), second_.push_and_pull(shared(between))};
  }

  std::string on_device_ =
      "video/x-raw(memory:CLMemory),format=GRAY8,width=48,height=32,framerate=30/1";
  Harness other_{"clblur", input.caps()};
  Harness first_{"clblur", input.caps(), on_device_};
  Harness second_{"clblur", on_device_, input.caps()};
  BufferPtr for_other_ = other_.pooled(input);
  BufferPtr for_first_ = first_.pooled(input);
};

TEST(Crowd, LetsTwoElementsShareAFlush) {
  in_own_process(posing_as("discrete,nvidia"), [] {
    const QueuedChain chain;
    const long before = calls_starting_with("clFlush");
    const auto [first, second] = chain.push_behind_another({});
    const Image result = chain.read(second);
    EXPECT_EQ(calls_starting_with("clFlush") - before, 2) << "the other element's, and theirs";
    EXPECT_TRUE(is_within(Limit::filtered, chain.read(first), exact_blur(chain.input, {})));
    EXPECT_TRUE(is_within(Limit::filtered, result, exact_blur(chain.read(first), {})));
  });
}

TEST(Crowd, FailsBothFramesThatWereToShareAFlush) {
  in_own_process(posing_as("discrete,nvidia"), [] {
    const QueuedChain chain;
    const auto frames = chain.push_behind_another({.only = "NDRange", .failing_call = 2});
    EXPECT_THROW(chain.read(frames.first), std::runtime_error);
    EXPECT_THROW(chain.read(frames.second), std::runtime_error);
  });
}

TEST(LeavingImages, ChangesNoPixel) {
  in_own_process(posing_as(has_nvidia_gpu() ? "" : "discrete,nvidia"), [] {
    for (const auto& [element, format, width] :
         {std::tuple("clscale add-borders=false", "NV12", 96),
          {"clscale add-borders=false", "NV12", 32},
          {"clscale add-borders=false", "RGBA", 32},
          {"clblur method=box sigma=9", "NV12", 64},
          {"clblur regions=8,8,20,20 feather=3 invert=true", "NV12", 64}}) {
      const Image input = Image::noise(raw_caps(format, 64, 64));
      const std::string output = raw_caps(format, width, width);
      const Harness automatic(element, input.caps(), output);
      const Harness on_buffers(element + std::string(" memory-path=buffer"), input.caps(), output);
      EXPECT_EQ(automatic.process(input).components, on_buffers.process(input).components)
          << element;
      EXPECT_EQ(text_of(automatic.element(), "memory-path"), "image");
    }
  });
}

}  // namespace
}  // namespace clvideo::test
