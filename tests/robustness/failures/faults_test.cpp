// Fails each OpenCL call or command of a short run in turn.
#include <set>

#include "compute/device/opencl.hpp"
#include "gst/clvideo/clvideo.hpp"
#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

// One frame more than the device has lanes, so that each kind of memory is used again. An element
// asks upstream for a buffer for each lane.
int short_run() {
  static const int frames = [] {
    const Harness blur("clblur", raw_caps("GRAY8", 48, 32));
    const CapsPtr caps(gst_caps_from_string(raw_caps("GRAY8", 48, 32).c_str()));
    const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), FALSE));
    guint lanes = 0;
    EXPECT_TRUE(gst_pad_peer_query(blur.get()->srcpad, query.get()));
    gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &lanes, nullptr);
    EXPECT_GE(lanes, 2);
    return static_cast<int>(lanes) + 1;
  }();
  return frames;
}

std::string short_pipeline() {
  return source_of(short_run()) + kScaleAndBlur + kQueuedSink;
}

std::string short_pipeline_from_foreign_memory() {
  return source_of(short_run()) + kForeignMemory + " ! clblur name=blur" + kQueuedSink;
}

// Sources and queues add GStreamer's own "Internal data stream error" to ours.
void expect_frames_or_clear_error(const CheckedStream::Outcome& outcome) {
  if (outcome.errors.empty()) {
    EXPECT_TRUE(is_complete(outcome, short_run()));
    return;
  }
  EXPECT_THAT(outcome.errors[0].source, testing::AnyOf("scale", "blur"));
  EXPECT_THAT(outcome.errors[0].text, testing::ContainsRegex("OpenCL.*gave -[0-9]+"));
  for (const char* element : {"scale", "blur"}) {
    EXPECT_LE(std::ranges::count(outcome.errors, element, &CheckedStream::Complaint::source), 1);
  }
}

// When one driver fails to list its devices, device=auto rightly moves on to another's.
void warm_every_device(const std::string& description) {
  EXPECT_TRUE(is_complete(CheckedStream(description).run(), short_run()));
  const StringPtr chosen(g_strdup(g_getenv("GST_CLVIDEO_DEVICE")));
  for (int index = 1; ObjectPtr<GstClvideoContext>(
           gst_clvideo_context_new(std::to_string(index).c_str(), nullptr));
       ++index) {
    g_setenv("GST_CLVIDEO_DEVICE", std::to_string(index).c_str(), TRUE);
    CheckedStream(description).run();
  }
  g_setenv("GST_CLVIDEO_DEVICE", chosen ? chosen.get() : "", TRUE);
}

// Returns the calls that were hit. The process keeps its device, so leaks count from a warm start.
std::set<std::string> fail_each_in_turn(
    const std::string& description, const std::function<layer::Faults(int)>& faults_for,
    const std::function<void()>& before_each = [] {}) {
  warm_every_device(description);
  const layer::Tally baseline = test_layer().references();
  std::set<std::string> victims;
  for (int turn = 1; !testing::Test::HasFailure(); ++turn) {
    before_each();
    std::optional<CheckedStream> stream(description);
    test_layer().inject(faults_for(turn));
    const CheckedStream::Outcome outcome = stream->run();
    const std::string victim = test_layer().first_victim();
    SCOPED_TRACE(testing::Message() << "turn " << turn << " failed " << victim);
    test_layer().inject({});
    expect_frames_or_clear_error(outcome);
    stream->set("source", "num-buffers", "1");
    EXPECT_TRUE(is_complete(stream->run(), 1)) << "on starting again";
    stream.reset();
    EXPECT_EQ(test_layer().references(), baseline);
    if (victim.empty()) break;
    victims.insert(victim);
  }
  return victims;
}

class Faults : public OnEveryDevice {
 protected:
  static void expect_every_fault_survived(const std::function<layer::Faults(int)>& faults_for) {
    for (const auto describe : {short_pipeline, short_pipeline_from_foreign_memory}) {
      on_device([&] {
        const std::string description = describe();
        SCOPED_TRACE(description);
        // The count of queries before a launch varies, so a sweep can step over every one.
        bool has_hit_a_launch = false;
        for (int sweep = 0; sweep < 4 && !has_hit_a_launch; ++sweep)
          has_hit_a_launch =
              fail_each_in_turn(description, faults_for).contains("clEnqueueNDRangeKernel");
        EXPECT_TRUE(has_hit_a_launch);
      });
    }
  }
};

TEST_P(Faults, AnyCallMayFail) {
  expect_every_fault_survived([](int turn) { return layer::Faults{.failing_call = turn}; });
}

TEST_P(Faults, AnyCommandMayFailLate) {
  expect_every_fault_survived(
      [](int turn) { return layer::Faults{.failing_command = turn, .longest_delay = 300us}; });
}

TEST_P(Faults, TheDeviceMayGoForGood) {
  on_device([] {
    // Each turn costs a new context and its programs, so this takes strides.
    const auto faults_for = [](int turn) {
      return layer::Faults{.failing_call = 43 * turn, .lasting = true, .longest_delay = 300us};
    };
    EXPECT_FALSE(fail_each_in_turn(short_pipeline(), faults_for).empty());
  });
}

TEST_P(Faults, AFailedLastFrameIsReportedAtTheEndAndAFlushRecovers) {
  on_device([] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur", input.caps());
    test_layer().inject({.only = "Kernel", .failing_command = 1});
    const BufferPtr failed = blur.push_and_pull(input.to_buffer());
    EXPECT_FALSE(gst_harness_push_event(blur.get(), gst_event_new_eos()));
    EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), testing::HasSubstr("OpenCL device failed"));
    EXPECT_THROW(Image::from_buffer(failed.get(), input.info), std::runtime_error);

    test_layer().inject({});
    blur.flush();
    EXPECT_TRUE(is_within(Limit::filtered, blur.process(input), exact_blur(input, {})));
  });
}

TEST_P(Faults, AWriterWhoseMapFailsGetsScrapThatIsNeverFiltered) {
  on_device([] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur", input.caps());
    test_layer().inject({.failing_call = 1});
    BufferPtr scrap = blur.pooled(input);
    EXPECT_THAT(blur.message(GST_MESSAGE_ERROR), testing::HasSubstr("OpenCL"));
    EXPECT_EQ(blur.push_and_pull(std::move(scrap)), nullptr);
  });
}

INSTANTIATE_FOR_EVERY_DEVICE(Faults);

// A muxer needs it to finish its file.
TEST(FailedLastFrame, DoesNotHoldBackTheEndOfTheStream) {
  in_own_process(posing_as("discrete"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    for (const char* description :
         {"clblur", "cldeinterlace mode=interlaced", "cltensor width=16 height=16"}) {
      SCOPED_TRACE(description);
      const Harness element(description, input.caps());
      test_layer().inject({.only = "Kernel", .failing_command = 1});
      ASSERT_EQ(gst_harness_push(element.get(), input.to_buffer().release()), GST_FLOW_OK);
      EXPECT_FALSE(gst_harness_push_event(element.get(), gst_event_new_eos()));
      EXPECT_THAT(element.message(GST_MESSAGE_ERROR), testing::HasSubstr("OpenCL device failed"));
      EXPECT_TRUE(GST_PAD_IS_EOS(element.get()->sinkpad));
      test_layer().inject({});
    }
  });
}

TEST(FailedSubmission, LendsNoHalfWrittenFrame) {
  in_own_process(posing_as("discrete"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur method=fill regions=0,0,8,8", input.caps());
    const gst::clvideo::Context context(blur.element());
    const cl::CommandQueue queue(cl::Context(context.opencl_context(), true));
    test_layer().inject({.only = "NDRange", .failing_call = 2});
    const BufferPtr uncovered = blur.push_and_pull(input.to_buffer());
    ASSERT_NE(uncovered, nullptr);
    GstClvideoAccess access;
    g_autoptr(GError) error = nullptr;
    ASSERT_FALSE(gst_clvideo_access_begin(uncovered.get(), queue(), GST_MAP_READ, &access, &error));
    EXPECT_THAT(error->message, testing::HasSubstr("clEnqueueNDRangeKernel"));
  });
}

// Its owner writes the next frame without a word, which a driver that copies would never see.
TEST(BorrowedMemory, IsNotStaleAfterItsFrameFailed) {
  in_own_process(posing_as("cpu"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const BufferPtr frame = input.to_buffer();
    const Harness blur("clblur", input.caps());
    test_layer().inject({.only = "clEnqueueNDRangeKernel", .failing_call = 1});
    EXPECT_EQ(blur.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))), nullptr);
    blur.flush();
    const Image next = Image::noise(input.caps(), 2);
    next.write_to(frame.get());
    test_layer().inject({});
    const long writes = calls_starting_with("clEnqueueWriteBuffer");
    EXPECT_TRUE(is_within(Limit::filtered, blur.process(BufferPtr(gst_buffer_ref(frame.get()))),
                          exact_blur(next, {})));
    EXPECT_EQ(calls_starting_with("clEnqueueWriteBuffer") - writes, 2)
        << "the tables and the frame";
  });
}

TEST(BorrowedMemory, OutlivesAFailedRefreshOnAContextThatIsKept) {
  in_own_process(posing_as("cpu"), [] {
    const gst::clvideo::Context usual;
    const gst::clvideo::Context wrapped(usual.opencl_context(), usual.opencl_device());
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const BufferPtr frame = input.to_buffer();
    const Harness blur("clblur", input.caps());
    wrapped.give_to(blur.element());
    blur.set("profile", "true");
    const auto again = [&] { return BufferPtr(gst_buffer_ref(frame.get())); };
    for (int lane = 0; lane < 2; ++lane) blur.process(again());
    ASSERT_EQ(gst::clvideo::Context(blur.element()).get(), wrapped.get());
    test_layer().inject({.only = "WriteBuffer", .failing_command = 1});
    EXPECT_THROW(blur.process(again()), std::runtime_error);
    test_layer().inject({});
    EXPECT_FALSE(gst_harness_push_event(blur.get(), gst_event_new_eos()));
    blur.flush();
    EXPECT_TRUE(is_within(Limit::filtered, blur.process(again()), exact_blur(input, {})));
  });
}

// A failed command makes the product give up its context, so the next start is a cold one.
void lose_the_device() {
  test_layer().inject({.failing_command = 1});
  EXPECT_FALSE(has_no_error(CheckedStream(short_pipeline_from_foreign_memory()).run()));
}

TEST(ColdStart, AnyCallThatOnlyItMakesMayFail) {
  in_own_process(posing_as("discrete"), [] {
    for (const char* call : {"Context", "Queue", "ImageFormats", "Program"}) {
      const auto faults_for = [&](int turn) {
        return layer::Faults{.only = call, .failing_call = turn};
      };
      EXPECT_THAT(
          fail_each_in_turn(short_pipeline_from_foreign_memory(), faults_for, lose_the_device),
          testing::Contains(testing::HasSubstr(call)));
    }
  });
}

}  // namespace
}  // namespace clvideo::test
