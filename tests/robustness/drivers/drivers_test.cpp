// What the specification allows a driver, and some drivers do, though PoCL does not.
#include <csignal>
#include <thread>

#include "gst/clvideo/clvideo.hpp"
#include "robustness/checked_stream.hpp"
#include "robustness/own_kernel.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/reference_regions.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

void expect_blurred_on(const std::string& path, const std::string& format = "GRAY8",
                       const Blurring& how = {}) {
  const Image input = Image::noise(raw_caps(format, 150, 34));
  const Harness blur("clblur method=" + how.method + " sigma=" + std::to_string(how.sigma),
                     input.caps());
  EXPECT_TRUE(is_within(Limit::filtered, blur.process(blur.pooled(input)), exact_blur(input, how)));
  EXPECT_EQ(text_of(blur.element(), "memory-path"), path);
}

TEST(Waiting, IsByPollingOnlyWhereAWaitWouldSpin) {
  for (const bool spins : {false, true}) {
    in_own_process(posing_as(spins ? "discrete,nvidia" : "discrete"), [&] {
      test_layer().inject({.shortest_delay = 2ms});
      expect_blurred_on("image", "RGBx");
      EXPECT_EQ(calls_starting_with("clWaitForEvents") == 0, spins);
    });
  }
}

TEST(Waiting, FollowsEvenAPollThatSawTheEnd) {
  in_own_process(posing_as("discrete"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur", input.caps());
    const BufferPtr first = blur.push_and_pull(input.to_buffer());
    // Each later frame polls those before it.
    for (int frame = 0; frame < 3; ++frame) blur.process(input);
    EXPECT_TRUE(is_within(Limit::filtered, Image::from_buffer(first.get(), input.info),
                          exact_blur(input, {})));
  });
}

TEST(Waiting, ReportsAHangThatPollingNeverWould) {
  for (const char* pose : {"discrete", "integrated"}) {
    in_own_process(posing_as(pose), [] {
      CheckedStream stream(source_of(8) + " ! clblur name=blur" + kQueuedSink);
      ASSERT_TRUE(is_complete(stream.run(), 8));
      test_layer().inject({.only = "Kernel", .failing_command = 3, .hangs = true});
      const CheckedStream::Outcome outcome = stream.run();
      ASSERT_FALSE(outcome.errors.empty());
      EXPECT_THAT(outcome.errors[0].text, HasSubstr("The OpenCL device failed"));
      test_layer().inject({});
      EXPECT_TRUE(is_complete(stream.run(), 8)) << "on starting again";
    });
  }
}

// Kernels take their addresses from the tables.
TEST(LoneFailure, OfATableLetsNoKernelReadIt) {
  in_own_process(posing_as("discrete"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    for (const char* command : {"WriteBuffer", "Kernel"}) {
      const Harness scale("clscale add-borders=false method=lanczos crop-left=3", input.caps(),
                          raw_caps("GRAY8", 20, 20));
      const long before = launches_of("resample");
      test_layer().inject({.only = command, .failing_command = 1});
      EXPECT_THROW(scale.process(input), std::runtime_error) << command;
      EXPECT_EQ(launches_of("resample"), before) << command;
      test_layer().inject({});
    }
  });
}

TEST(LoneFailure, OfAnyStageFailsTheFrame) {
  for (const char* pose : {"discrete", "discrete,nvidia"}) {
    in_own_process(posing_as(pose), [] {
      const Image input = Image::noise(raw_caps("GRAY8", 150, 34));
      for (const int stage : {1, 2}) {
        const Harness blur("clblur method=box sigma=9", input.caps());
        test_layer().inject({.only = "Kernel", .failing_command = stage});
        const BufferPtr frame = blur.push_and_pull(input.to_buffer());
        ASSERT_NE(frame, nullptr);
        EXPECT_THROW(Image::from_buffer(frame.get(), input.info), std::runtime_error) << stage;
        EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), HasSubstr("The OpenCL device failed"));
        test_layer().inject({});
      }
    });
  }
}

TEST(KernelLimits, ShrinkTheGroups) {
  in_own_process(posing_as("discrete,no-images,small-groups"), [] {
    expect_blurred_on("buffer");
    expect_blurred_on("buffer", "GRAY8", {.sigma = 9, .method = "box"});

    const Image input = Image::noise(raw_caps("GRAY8", 150, 34));
    const Harness blur("clblur sigma=2 invert=true regions=polygon:3,2,130,7,9,30", input.caps());
    const Samples kept = coverage_of(input.info, Corners{{3, 2}, {130, 7}, {9, 30}});
    EXPECT_TRUE(is_within(Limit::filtered, blur.process(input),
                          exact_background(input, kept, {.sigma = 2})));
    blur.set("method", "fill");
    EXPECT_TRUE(is_within(Limit::exact, blur.process(input),
                          blended(exact_fill(input.info, 0xff000000), input, kept)));
    // One launch of each ends its build.
    for (const char* kernel : {"slide", "cover"}) EXPECT_GT(launches_of(kernel), 1) << kernel;
  });
}

TEST(KernelLimits, ThatNoGroupFitsAreAClearError) {
  in_own_process(posing_as("discrete,tiny-groups"), [] {
    EXPECT_THAT(Pipeline(source_of(1) + " ! clblur ! fakesink").run(),
                testing::AllOf(HasSubstr("groups of 4"), HasSubstr("another device")));
  });
}

TEST(KernelLimits, OfIntelsRegistersGiveSmallerTilesAndCells) {
  in_own_process(posing_as("integrated,intel"), [] {
    expect_blurred_on("svm");
    for (const double sigma : {9, 256})
      expect_blurred_on("svm", "RGBA", {.sigma = sigma, .method = "box"});
  });
}

TEST(EmbeddedProfile, NeedsNo64BitTypes) {
  in_own_process(posing_as("discrete,embedded"), [] {
    expect_blurred_on("image");
    const OwnKernel own{gst::clvideo::Context()};
    EXPECT_THROW(cl::Program(own.context, "kernel void wide(global long* p) { *p = 1; }", true),
                 cl::Error);
  });
}

TEST(ReadOnlyFormats, ServeUploadsButNotFramesThatKernelsMayWrite) {
  in_own_process(posing_as("discrete,read-only-formats"), [] {
    expect_blurred_on("image");
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const BufferPtr plain = input.to_buffer();
    std::vector<uint8_t> pixels(input.info.size);
    gst_buffer_extract(plain.get(), 0, pixels.data(), pixels.size());
    const gst::clvideo::Context context;
    const gst::clvideo::Frame frame(context, pixels.data(), input.info, GST_CLVIDEO_FRAME_DEVICE);
    const OwnKernel own{context};
    EXPECT_NE(gst::clvideo::Access(frame.get(), own.queue(), GST_MAP_READ)->buffer, nullptr);
    EXPECT_TRUE(is_within(Limit::exact, Image::from_buffer(frame.get(), input.info), input));
  });
}

TEST(ImagesOnNvidia, AreForWholePixelsInAlignedRows) {
  in_own_process(posing_as("discrete,nvidia"), [] {
    const auto path_for = [](const std::string& path, const char* format, int width) {
      const Image input = Image::noise(raw_caps(format, width, 1001));
      const Harness scale("clscale add-borders=false method=nearest-neighbour memory-path=" + path,
                          input.caps(), raw_caps(format, 8, 7));
      const long image_uploads = calls_starting_with("clEnqueueWriteImage");
      const Image result = scale.process(input);
      EXPECT_TRUE(is_within(Limit::exact, result,
                            exact_scale(input, result.info, {.method = "nearest-neighbour"})));
      const std::string taken = text_of(scale.element(), "memory-path");
      EXPECT_EQ(calls_starting_with("clEnqueueWriteImage") > image_uploads, taken == "image");
      return taken;
    };
    EXPECT_EQ(path_for("auto", "RGBx", 288), "image");
    EXPECT_EQ(path_for("auto", "RGBx", 270), "buffer");
    EXPECT_EQ(path_for("auto", "RGBx", 250), "image");
    EXPECT_EQ(path_for("auto", "GRAY8", 128), "buffer");
    EXPECT_EQ(path_for("image", "GRAY8", 128), "image");
  });
}

// Kernels keep their images, whose handles a driver may give out again.
TEST(NewImages, AreReadInPlaceOfThoseThatWent) {
  in_own_process(posing_as("discrete"), [] {
    const Harness blur("clblur", "");
    for (int width = 20; width < 60; ++width) {
      const Image input = Image::noise(raw_caps("GRAY8", width, 8));
      blur.set_caps(input.caps());
      for (int frame = 0; frame < 3; ++frame)
        ASSERT_TRUE(is_within(Limit::filtered, blur.process(input), exact_blur(input, {})));
    }
    EXPECT_EQ(text_of(blur.element(), "memory-path"), "image");
  });
}

TEST(Sampler, ThatIsTooCoarseIsNotUsed) {
  in_own_process(posing_as("discrete,coarse-sampler"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness scale("clscale add-borders=false", input.caps(), raw_caps("GRAY8", 71, 45));
    const Image result = scale.process(input);
    EXPECT_TRUE(is_within(Limit::sampler, result, exact_scale(input, result.info)));
    EXPECT_EQ(text_of(scale.element(), "memory-path"), "image");
    EXPECT_EQ(launches_of("sample"), 0);
  });
}

std::string stat_of_chosen(const std::string& device, const char* field) {
  return text_of(Harness("clblur sigma=0 device=" + device, raw_caps("GRAY8", 8, 8)).element(),
                 field);
}

TEST(AmdDevices, AnApuComesAfterACardAndBothAnswerToTheirBoards) {
  Environment scene = posing_as("integrated,amd-apu;discrete,amd-card");
  scene["POCL_DEVICES"] = "pthread pthread";
  in_own_process(scene, [] {
    EXPECT_EQ(stat_of_chosen("auto", "device"), "gfx1100");
    EXPECT_EQ(stat_of_chosen("7900", "device"), "gfx1100");
    EXPECT_EQ(stat_of_chosen("\"radeon graphics\"", "device-type"), "integrated");
  });
}

TEST(DriverNames, ChooseTheirDevices) {
  in_own_process({{"RUSTICL_ENABLE", "llvmpipe"}, {"OCL_ICD_VENDORS", ""}}, [] {
    EXPECT_THAT(stat_of_chosen("pocl", "device"), testing::ContainsRegex("^(pthread|cpu)"));
    EXPECT_THAT(stat_of_chosen("rusticl", "device"), HasSubstr("llvmpipe"));
  });
}

TEST(Pocl, SurvivesLaunchesThatGrowWhileOthersRun) {
  in_own_process(posing_as("cpu"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 2048, 1024));
    const Harness busy("clblur sigma=4", input.caps());
    const Harness growing("clblur sigma=1 roi=face", input.caps());
    const std::jthread other([&](const std::stop_token& stop) {
      const BufferPtr frame = busy.pooled(input);
      while (!stop.stop_requested()) busy.push_and_pull(BufferPtr(gst_buffer_ref(frame.get())));
    });
    BufferPtr frame = growing.pooled(input);
    for (int i = 0; i < 2000; ++i) {
      add_boxes(frame.get(), {{i % 200 * 8, i / 200 * 8, 2, 2}});
      if (i % 50 == 0)
        bytes_of(growing.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))).get());
    }
    EXPECT_EQ(count_of(growing.element(), "frames"), 40);
  });
}

volatile std::sig_atomic_t last_signal = 0;

// PoCL has LLVM install its handlers on starting or, without its own for SIGFPE, on compiling.
TEST(SignalHandlers, StayTheApplications) {
  for (const char* handles_division : {"0", "1"}) {
    Environment scene = posing_as("cpu");
    scene["POCL_SIGFPE_HANDLER"] = handles_division;
    in_own_process(scene, [] {
      std::signal(SIGHUP, SIG_DFL);  // nohup leaves it ignored
      const std::array handled{SIGUSR1, SIGQUIT, SIGTERM, SIGFPE};
      for (const int number : handled) std::signal(number, [](int got) { last_signal = got; });
      expect_blurred_on("svm");
      for (const int number : handled) {
        std::raise(number);
        EXPECT_EQ(last_signal, number);
      }
      EXPECT_EQ(std::signal(SIGHUP, SIG_DFL), SIG_DFL);
    });
  }
}

}  // namespace
}  // namespace clvideo::test
