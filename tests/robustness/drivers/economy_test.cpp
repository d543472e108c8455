// What the elements do not ask of the driver.
#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class Economy : public OnEveryDevice {};

long objects_made_for(int frames, const char* memory) {
  const auto made = [] {
    return calls_starting_with("clCreate") + calls_starting_with("clSVMAlloc");
  };
  const long before = made();
  CheckedStream stream(source_of(frames) + memory + kScaleAndBlur + " ! fakesink");
  // A GPU would borrow a frame of whole cache lines that happened to start on a page.
  stream.set("tap", "caps", raw_caps("GRAY8", 52, 30));
  EXPECT_TRUE(is_complete(stream.run(), frames));
  return made() - before;
}

TEST_P(Economy, NothingIsAllocatedPerFrameOnceRunning) {
  on_device([] {
    for (const char* memory : {"", kForeignMemory}) {
      EXPECT_GT(objects_made_for(20, memory), 0);
      EXPECT_EQ(objects_made_for(20, memory), objects_made_for(80, memory)) << memory;
    }
  });
}

TEST_P(Economy, AFrameWithNothingToCoverDoesNotTouchTheDevice) {
  on_device([] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    for (const char* element :
         {"clblur roi=face", "clblur sigma=0", "clblur regions=100,100,8,8"}) {
      const Harness blur(element, input.caps());
      BufferPtr frame = input.to_buffer();
      gst_buffer_add_video_region_of_interest_meta(frame.get(), "car", 4, 4, 16, 16);
      const layer::Tally before = test_layer().calls();
      EXPECT_EQ(blur.process(std::move(frame)).components, input.components) << element;
      EXPECT_EQ(test_layer().calls(), before) << element;
    }
  });
}

INSTANTIATE_FOR_EVERY_DEVICE(Economy);

TEST(Images, ChangeOnceAFrameForAllStagesAndElements) {
  in_own_process(posing_as("discrete,nvidia"), [] {
    const Image input = Image::noise(raw_caps("RGBx", 48, 32));
    const Harness in_stages("clblur method=pixelate sigma=4", input.caps());
    const Harness next("clblur", input.caps());
    const long before = calls_starting_with(layer::kImageChanges);
    constexpr int frames = 8;
    for (int frame = 0; frame < frames; ++frame) {
      const BufferPtr between = in_stages.push_and_pull(input.to_buffer());
      const Image result = next.process(BufferPtr(gst_buffer_ref(between.get())));
      EXPECT_TRUE(is_within(Limit::filtered, result,
                            exact_blur(Image::from_buffer(between.get(), input.info), {})));
    }
    EXPECT_EQ(count_of(next.element(), "uploads"), 0);
    EXPECT_EQ(calls_starting_with(layer::kImageChanges) - before, frames);
  });
}

TEST(Images, StayAsTheyAreForElementsThatReadNone) {
  in_own_process(posing_as("discrete,nvidia"), [] {
    const Image input = Image::noise(raw_caps("RGBx", 48, 32));
    const Harness first("clblur memory-path=buffer", input.caps());
    const std::array readers{Harness("clblur", input.caps()), Harness("clblur", input.caps())};
    const BufferPtr between = first.push_and_pull(input.to_buffer());
    const long before = calls_starting_with(layer::kImageChanges);
    for (int frame = 0; frame < 4; ++frame) {
      const Harness& reader = readers.at(frame % 2);
      EXPECT_TRUE(is_within(Limit::filtered,
                            reader.process(BufferPtr(gst_buffer_ref(between.get()))),
                            exact_blur(Image::from_buffer(between.get(), input.info), {})));
      EXPECT_EQ(count_of(reader.element(), "uploads"), 0);
    }
    EXPECT_EQ(calls_starting_with(layer::kImageChanges), before);
  });
}

TEST(Planes, ThatFollowOneAnotherReachABufferInOneTransfer) {
  in_own_process(posing_as("discrete"), [] {
    const Image input = Image::noise(raw_caps("NV12", 48, 32));
    const Harness blur("clblur memory-path=buffer", input.caps());
    const auto transfers_for_a_frame = [&] {
      const long before = calls_starting_with("clEnqueueWriteBuffer");
      EXPECT_TRUE(
          is_within(Limit::filtered, blur.process(blur.pooled(input)), exact_blur(input, {})));
      return calls_starting_with("clEnqueueWriteBuffer") - before;
    };
    // Each lane gets its tables first.
    for (int lane = 0; lane < 6; ++lane) transfers_for_a_frame();
    EXPECT_EQ(transfers_for_a_frame(), 1);
  });
}

}  // namespace
}  // namespace clvideo::test
