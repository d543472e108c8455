// Seeded random abuse of running pipelines, with every command late.
#include <latch>
#include <thread>

#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/dice.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class Streams : public OnEveryDevice {
 protected:
  // Also checks that `body` leaves no OpenCL object behind.
  static void with_frames_in_flight(const std::function<void()>& body) {
    on_device([&] {
      ASSERT_TRUE(is_complete(CheckedStream(source_of(1) + kScaleAndBlur + kQueuedSink).run(), 1));
      layer::Tally before = test_layer().references();
      test_layer().inject({.longest_delay = 500us, .seed = sequence_seed()});
      body();
      layer::Tally after = test_layer().references();
      // The device keeps its programs, and another path needs others.
      before["program"] = after["program"];
      EXPECT_EQ(after, before);
    });
  }
};

void abuse_state(CheckedStream& stream, Dice& dice) {
  switch (dice.below(6)) {
    case 0:
      stream.change_to(GST_STATE_PAUSED);
      [[fallthrough]];
    case 1:
      EXPECT_TRUE(gst_element_seek_simple(stream.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                          dice.below(100) * GST_SECOND));
      break;
    case 2:
      stream.change_to(GST_STATE_PAUSED);
      break;
    case 3:
      stream.change_to(GST_STATE_READY);
      break;
    case 4:
      // Down again before the way up is complete.
      stream.change_to(GST_STATE_NULL);
      gst_element_set_state(stream.get(), GST_STATE_PLAYING);
      g_usleep(dice.below(3000));
      stream.change_to(GST_STATE_NULL);
      // Stock elements alone can make the source post an error here, so only ours count.
      for (const auto& error : stream.await_frames(0).errors)
        EXPECT_THAT(error.source, testing::Not(testing::AnyOf("scale", "blur"))) << error.text;
      stream.forget_outcome();
      break;
    default:
      gst_element_send_event(stream.get(), gst_event_new_eos());
      EXPECT_TRUE(has_no_error(stream.await_end()));
      stream.change_to(GST_STATE_READY);
      stream.forget_outcome();
  }
  stream.change_to(GST_STATE_PLAYING);
}

TEST_P(Streams, SurviveSeeksPausesEndsAndStateChanges) {
  with_frames_in_flight([] {
    Dice dice(0);
    for (const char* memory : {"", kForeignMemory}) {
      CheckedStream stream(source_of(kEndless) + memory + kScaleAndBlur + kQueuedSink);
      stream.change_to(GST_STATE_PLAYING);
      for (int step = 0; step < 20 && !HasFailure(); ++step) {
        abuse_state(stream, dice);
        EXPECT_TRUE(has_no_error(stream.await_frames(1 + dice.below(3)))) << "step " << step;
      }
    }
  });
}

TEST_P(Streams, SurviveChangesFromOtherThreads) {
  with_frames_in_flight([] {
    CheckedStream stream(source_of(kEndless) + kScaleAndBlur + kQueuedSink, {0, 1.2, 2.5});
    stream.set("size", "caps-change-mode", "delayed");
    stream.change_to(GST_STATE_PLAYING);
    const auto any_size = [](Dice& dice) {
      return raw_caps("GRAY8", 16 + dice.below(40), 16 + dice.below(24));
    };
    const std::vector<std::function<void(Dice&)>> meddlers{
        [&](Dice& dice) {
          stream.set(dice.one_of({"tap", "size"}).c_str(), "caps", any_size(dice));
        },
        [&](Dice& dice) {
          stream.set("blur", "sigma", dice.one_of({"0", "1.2", "2.5"}));
          count_of(stream["scale"], "frames");
          count_of(stream["blur"], "frames");
        },
        [&](Dice& dice) {
          const std::string element = dice.one_of({"scale", "blur"});
          stream.set(element.c_str(), "memory-path", dice.one_of({"auto", "buffer"}));
          stream.set(element.c_str(), "profile", dice.one_of({"true", "false"}));
          stream.set(element.c_str(), "device", dice.one_of({"auto", "0"}));
        }};
    std::vector<std::jthread> threads;
    threads.reserve(meddlers.size());
    for (const auto& meddle : meddlers) {
      threads.emplace_back([&, dice = Dice(threads.size())]() mutable {
        for (int step = 0; step < 30 && !HasFailure(); ++step) {
          meddle(dice);
          EXPECT_TRUE(has_no_error(stream.await_frames(1 + dice.below(4))));
        }
      });
    }
  });
}

TEST_P(Streams, FramesOutliveTheirPipeline) {
  with_frames_in_flight([] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const std::string on_device = "video/x-raw(memory:CLMemory)";
    for (const std::string& output_caps : {input.caps(), on_device}) {
      std::vector<BufferPtr> outputs;
      BufferPtr unused_input;
      {
        const Harness blur("clblur", input.caps(), output_caps);
        for (int i = 0; i < 6; ++i) outputs.push_back(blur.push_and_pull(blur.pooled(input)));
        unused_input = blur.pooled(input);
      }
      EXPECT_TRUE(
          is_within(Limit::exact, Image::from_buffer(unused_input.get(), input.info), input));
      outputs.pop_back();  // never mapped
      for (const BufferPtr& output : outputs) {
        EXPECT_TRUE(is_within(Limit::filtered, Image::from_buffer(output.get(), input.info),
                              exact_blur(input, {})));
      }
    }
  });
}

TEST_P(Streams, SixteenPipelinesStartAtOnce) {
  // With no warm start: they race for the drivers, the context and the programs.
  on_device([] {
    constexpr int kPipelines = 16;
    std::latch all_ready(kPipelines);
    std::atomic<uint64_t> programs = 0;
    std::vector<std::jthread> threads(kPipelines);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        CheckedStream stream(source_of(5) + kScaleAndBlur + kQueuedSink);
        all_ready.arrive_and_wait();
        EXPECT_TRUE(is_complete(stream.run(), 5));
        for (const char* element : {"scale", "blur"})
          programs += count_of(stream[element], "programs-built");
      });
    }
    threads.clear();
    EXPECT_EQ(calls_starting_with("clCreateContext"), 1);
    EXPECT_EQ(programs, calls_starting_with("clCreateProgram"));
    EXPECT_EQ(programs, test_layer().references()["program"]);
    EXPECT_LE(programs, 4) << "resample, weigh, copy, and sample where there are images";
  });
}

INSTANTIATE_FOR_EVERY_DEVICE(Streams);

}  // namespace
}  // namespace clvideo::test
