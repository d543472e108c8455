// Many streams on one GPU, and what the load does not change.
#include <thread>

#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

TEST(ManyStreams, OnASlowDriverGetRightFramesAndKeepTheirPath) {
  in_own_process(posing_as("discrete,nvidia"), [] {
    constexpr int frames = 24;
    constexpr int pipelines = 8;
    test_layer().inject({.flush_time = 2ms});
    std::vector<std::jthread> threads(pipelines);
    for (int i = 0; i < pipelines; ++i) {
      threads[i] = std::jthread([memory = i % 4 == 3 ? kForeignMemory : ""] {
        CheckedStream stream(source_of(frames) + memory + kScaleAndBlur + kQueuedSink);
        EXPECT_TRUE(is_complete(stream.run(), frames));
      });
    }
    threads.clear();
    EXPECT_EQ(calls_starting_with("clEnqueueWriteImage"), 0);
  });
}

TEST(AutoOnNvidia, GivesTheSamePixelsOnImagesAsOnBuffers) {
  in_own_process(posing_as(has_nvidia_gpu() ? "" : "discrete,nvidia"), [] {
    for (const auto& [element, format, width] :
         {std::tuple("clscale add-borders=false", "RGBx", 96),
          {"clscale add-borders=false", "RGBA", 32},
          {"clblur method=box sigma=9", "RGBx", 64},
          {"clblur regions=8,8,20,20 feather=3 invert=true", "AYUV", 64}}) {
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
