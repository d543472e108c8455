// What is held, for how long, and what is given back.
#include <malloc.h>
#include <sys/wait.h>

#include "gst/clvideo/clvideo.hpp"
#include "robustness/checked_stream.hpp"
#include "robustness/own_kernel.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/buffers.hpp"

namespace clvideo::test {
namespace {

constexpr const char* kDeviceCaps = "video/x-raw(memory:CLMemory)";

class Lifetime : public OnEveryDevice {};
INSTANTIATE_FOR_EVERY_DEVICE(Lifetime);

TEST_P(Lifetime, WritesThatNobodyMapsLeaveNoHistory) {
  on_device([] {
    alignas(4096) static std::array<uint8_t, 64> pixels{};
    const gst::clvideo::Context context;
    OwnKernel own(context);
    const gst::clvideo::Frame frame(context, pixels.data(), 64, 1, 64, 1, GST_CLVIDEO_FRAME_SHARED);
    const auto write = [&] {
      const gst::clvideo::Access access(frame.get(), own.queue(), GST_MAP_READWRITE);
    };
    for (int round = 0; round < 2000; ++round) write();
    own.queue.finish();
    write();
    EXPECT_LT(test_layer().references()["event"], 10);
    EXPECT_NO_THROW(frame.copy_back());
  });
}

TEST_P(Lifetime, ABurstOfFramesIsGivenBack) {
  on_device([] {
    const Image input(info_for(raw_caps("GRAY8", 1024, 1024)));
    const BufferPtr frame = input.to_buffer();
    const Harness blur("clblur method=fill", input.caps());
    const auto memories = [] {
      layer::Tally held = test_layer().references();
      return held["memory"] + held["svm"];
    };
    std::vector<BufferPtr> burst;
    const auto hold = [&](size_t frames) {
      while (burst.size() < frames)
        burst.push_back(blur.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))));
      return memories();
    };
    const long for_eight = hold(8);
    EXPECT_GE(hold(60), for_eight + 52);
    burst.clear();
    EXPECT_EQ(memories(), for_eight);
  });
}

TEST_P(Lifetime, RepackedRowsArePaddedWithZeros) {
  on_device([] {
    mallopt(M_PERTURB, 85);
    const Image input = Image::noise(raw_caps("GRAY8", 66, 8));
    for (const auto& [format, row_bytes] : {std::pair("RGB16", 66), {"v210", 96}}) {
      const Harness scale("clscale", input.caps(), raw_caps(format, 33, 4));
      const std::vector<uint8_t> bytes = bytes_of(scale.push_and_pull(input.to_buffer()).get());
      const int stride = scale.output_info().stride[0];
      ASSERT_GT(stride, row_bytes);
      for (size_t at = 0; at < bytes.size(); ++at)
        ASSERT_TRUE(static_cast<int>(at) % stride < row_bytes || bytes[at] == 0)
            << format << " at " << at;
    }
  });
}

TEST_P(Lifetime, AForkedChildIsToldToSpawn) {
  on_device([] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness inherited("clblur", input.caps());
    inherited.process(input);
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      // The old one's descriptors are shared with the parent.
      const ObjectPtr<GstBus> bus(gst_bus_new());
      gst_element_set_bus(inherited.element(), bus.get());
      const auto says_spawn = [](const std::string& error) {
        return error.find("Spawn") != std::string::npos;
      };
      const bool refused = !inherited.push_and_pull(input.to_buffer()) &&
                           says_spawn(pop_message(bus.get(), GST_MESSAGE_ERROR)) &&
                           says_spawn(Pipeline("videotestsrc ! clblur ! fakesink").run());
      gst_element_set_state(inherited.element(), GST_STATE_NULL);
      _exit(refused ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
    EXPECT_TRUE(is_within(Limit::filtered, inherited.process(input), exact_blur(input, {})));
  });
}

TEST_P(Lifetime, AFailureThatNobodyMapsIsReported) {
  on_device([] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const std::map<std::string, std::function<void(const Harness&)>> sequels{
        {"another device",
         [&](const Harness& blur) {
           blur.set("device", "0");
           EXPECT_FALSE(blur.push_and_pull(input.to_buffer()));
         }},
        {"a stop",
         [](const Harness& blur) {
           EXPECT_EQ(gst_element_set_state(blur.element(), GST_STATE_READY),
                     GST_STATE_CHANGE_SUCCESS);
           gst_element_set_state(blur.element(), GST_STATE_PLAYING);
         }},
        {"frames that need nothing", [&](const Harness& blur) {
           blur.set("sigma", "0");
           for (int frame = 0; frame < 1000 && blur.push_and_pull(input.to_buffer()); ++frame)
             g_usleep(1000);
         }}};
    for (const auto& [name, sequel] : sequels) {
      const Harness blur("clblur", input.caps());
      test_layer().inject({.only = "Kernel", .failing_command = 1});
      EXPECT_TRUE(blur.push_and_pull(input.to_buffer()));
      // A discrete GPU's commands are enqueued by another thread.
      while (test_layer().first_victim().empty()) g_usleep(100);
      sequel(blur);
      // Any sooner, the layer could forget the failure before one of the frame's events shows it.
      test_layer().inject({});
      EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), testing::HasSubstr("device failed")) << name;
    }
  });
}

TEST(Downloads, StopAgainWhenTheHostStopsMapping) {
  in_own_process(on_a_discrete_gpu(), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur", input.caps(), kDeviceCaps);
    const auto downloads_for = [&](int frames, bool mapped) {
      const uint64_t before = count_of(blur.element(), "downloads");
      for (int frame = 0; frame < frames; ++frame) {
        const BufferPtr result = blur.push_and_pull(input.to_buffer());
        if (mapped) Image::from_buffer(result.get(), input.info);
      }
      return count_of(blur.element(), "downloads") - before;
    };
    EXPECT_EQ(downloads_for(5, false), 0);
    EXPECT_EQ(downloads_for(20, true), 20);
    EXPECT_EQ(downloads_for(1, false), 1) << "frames come before they are asked for";
    EXPECT_LE(downloads_for(10, false), 4);
    EXPECT_EQ(downloads_for(10, false), 0);
  });
}

TEST(BorrowedBuffers, OfAnEndlessPoolAreHeldInPlaceOfAWait) {
  in_own_process(posing_as("cpu"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur", input.caps());
    const ObjectPtr<GstBufferPool> pool = active_pool(input.info, 0);
    std::vector<BufferPtr> results;
    GstBuffer* buffer = nullptr;
    test_layer().inject({.shortest_delay = 5ms});
    for (unsigned seed = 0; seed < 8; ++seed) {
      gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr);
      Image::noise(input.caps(), seed).write_to(buffer);
      results.push_back(blur.push_and_pull(BufferPtr(buffer)));
    }
    EXPECT_NE(buffer->pool, nullptr);
    gst_harness_push_event(blur.get(), gst_event_new_eos());
    EXPECT_EQ(buffer->pool, nullptr);
    for (unsigned seed = 0; seed < 8; ++seed) {
      EXPECT_TRUE(is_within(Limit::filtered, Image::from_buffer(results[seed].get(), input.info),
                            exact_blur(Image::noise(input.caps(), seed), {})));
    }
    EXPECT_EQ(count_of(blur.element(), "host-copies"), 0);
    gst_buffer_pool_set_active(pool.get(), FALSE);
  });
}

TEST(DeviceProperty, HoldsEvenIfItRepeatsTheEnvironment) {
  in_own_process({{"GST_CLVIDEO_DEVICE", "pthread"}, {"RUSTICL_ENABLE", "llvmpipe"}}, [] {
    const Pipeline pipeline(source_of(1) +
                            " ! clupload name=first device=pthread ! cldownload name=second "
                            "device=llvmpipe ! fakesink");
    ASSERT_EQ(pipeline.run(), "");
    EXPECT_THAT(text_of(pipeline["first"], "device"), testing::StartsWith("pthread"));
    EXPECT_THAT(text_of(pipeline["second"], "device"), testing::StartsWith("llvmpipe"));
  });
}

}  // namespace
}  // namespace clvideo::test
