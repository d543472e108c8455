// Frames that several parties hold at once, with every command late, under the SVM checker.
#include <future>

#include "robustness/checked_stream.hpp"
#include "robustness/own_kernel.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class Sharing : public OnEveryDevice {
 protected:
  static void with_late_commands(const std::function<void()>& body) {
    on_device([&] {
      test_layer().inject({.longest_delay = 2ms});
      body();
    });
  }
};

TEST_P(Sharing, ATeeGivesOneFrameToKernelsAndToTheHost) {
  with_late_commands([] {
    // The host maps each frame on two branches while two others run kernels on it.
    const std::string blurred = std::string(" fork. ! queue ! clblur") + kQueuedSink;
    CheckedStream stream(
        source_of(20) +
            " ! clscale add-borders=false ! video/x-raw,width=32,height=24 ! tee name=fork" +
            kQueuedSink + " fork. ! queue ! cldownload" + kQueuedSink + blurred + blurred,
        {0, 1.2});
    EXPECT_TRUE(is_complete(stream.run(), 4 * 20));
  });
}

TEST_P(Sharing, ATeeGivesForeignMemoryToTwoElements) {
  with_late_commands([] {
    const std::string branch =
        std::string(" fork. ! queue max-size-buffers=2 ! clblur") + kQueuedSink;
    CheckedStream stream(source_of(20) + kForeignMemory + " ! tee name=fork" + branch + branch);
    EXPECT_TRUE(is_complete(stream.run(), 2 * 20));
  });
}

TEST_P(Sharing, AnApplicationsKernelRunsBetweenTwoElements) {
  with_late_commands([] {
    const std::string caps = raw_caps("GRAY8", 48, 32);
    const std::string on_device = "video/x-raw(memory:CLMemory)" + caps.substr(caps.find(','));
    const Harness upload("clupload", caps, on_device);
    const Harness blur("clblur", on_device, caps);
    OwnKernel own{gst::clvideo::Context(upload.element())};
    for (unsigned seed = 0; seed < 8; ++seed) {
      const Image input = Image::noise(caps, seed);
      const Image inverted(caps,
                           [&](int, int x, int y) { return 255 - input.components[0].at(x, y); });
      BufferPtr frame = upload.push_and_pull(input.to_buffer());
      own.invert({frame.get(), own.queue(), GST_MAP_READWRITE}, input.info.size);
      if (seed % 2 == 0) {
        EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(frame.get(), input.info), inverted));
      }
      EXPECT_TRUE(
          is_within(Limit::filtered, blur.process(std::move(frame)), exact_blur(inverted, {})));
    }
    EXPECT_EQ(count_of(blur.element(), "uploads"), 0);
    EXPECT_EQ(count_of(blur.element(), "host-copies"), 0);
  });
}

TEST_P(Sharing, AnApplicationGetsItsPixelsBackOnlyWhenKernelsAreDone) {
  with_late_commands([] {
    alignas(4096) static std::array<uint8_t, size_t{48} * 32> pixels;
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur", input.caps());
    const gst::clvideo::Context context(blur.element());
    for (const auto mode : {GST_CLVIDEO_FRAME_SHARED, GST_CLVIDEO_FRAME_DEVICE}) {
      std::ranges::copy(input.components[0].values, pixels.begin());
      const auto released = std::make_shared<std::promise<void>>();
      gst::clvideo::Frame frame(context, pixels.data(), input.info, mode, [released] {
        pixels.fill(0);
        released->set_value();
      });
      const BufferPtr output = blur.push_and_pull(BufferPtr(frame.release()));
      ASSERT_EQ(released->get_future().wait_for(60s), std::future_status::ready);
      EXPECT_TRUE(is_within(Limit::filtered, Image::from_buffer(output.get(), input.info),
                            exact_blur(input, {})));
    }
    EXPECT_EQ(count_of(blur.element(), "host-copies"), 0);
  });
}

INSTANTIATE_FOR_EVERY_DEVICE(Sharing);

}  // namespace
}  // namespace clvideo::test
