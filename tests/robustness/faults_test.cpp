// Fails each OpenCL call or command of a short run in turn.
#include <set>

#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"

namespace clvideo::test {
namespace {

// One more than there are lanes, so that each kind of memory is used again.
constexpr int kShortRun = 4;

std::string short_pipeline() {
  return source_of(kShortRun) + kScaleAndBlur + kQueuedSink;
}

std::string short_pipeline_from_foreign_memory() {
  return source_of(kShortRun) + kForeignMemory + " ! clblur name=blur" + kQueuedSink;
}

// Sources and queues add GStreamer's own "Internal data stream error" to ours.
void expect_frames_or_clear_error(const CheckedStream::Outcome& outcome) {
  if (outcome.errors.empty()) {
    EXPECT_TRUE(is_complete(outcome, kShortRun));
    return;
  }
  EXPECT_THAT(outcome.errors[0].source, testing::AnyOf("scale", "blur"));
  EXPECT_THAT(outcome.errors[0].text, testing::ContainsRegex("OpenCL.*gave -[0-9]+"));
  for (const char* element : {"scale", "blur"}) {
    EXPECT_LE(std::ranges::count(outcome.errors, element, &CheckedStream::Complaint::source), 1);
  }
}

// Returns the calls that were hit. The process keeps its device, so leaks count from a warm start.
std::set<std::string> fail_each_in_turn(
    const std::string& description, const std::function<layer::Faults(int)>& faults_for,
    const std::function<void()>& before_each = [] {}) {
  EXPECT_TRUE(is_complete(CheckedStream(description).run(), kShortRun));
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
    EXPECT_TRUE(is_complete(stream->run(), kShortRun)) << "on starting again";
    stream.reset();
    EXPECT_EQ(test_layer().references(), baseline);
    if (victim.empty()) break;
    victims.insert(victim);
  }
  return victims;
}

void expect_every_fault_survived(const std::function<layer::Faults(int)>& faults_for) {
  for (const std::string& description : {short_pipeline(), short_pipeline_from_foreign_memory()}) {
    SCOPED_TRACE(description);
    EXPECT_THAT(fail_each_in_turn(description, faults_for),
                testing::Contains("clEnqueueNDRangeKernel"));
  }
}

class Faults : public OnEveryDevice {};

TEST_P(Faults, AnyCallMayFail) {
  on_device([] {
    expect_every_fault_survived([](int turn) { return layer::Faults{.failing_call = turn}; });
  });
}

TEST_P(Faults, AnyCommandMayFailLate) {
  on_device([] {
    expect_every_fault_survived(
        [](int turn) { return layer::Faults{.failing_command = turn, .longest_delay = 300us}; });
  });
}

TEST_P(Faults, TheDeviceMayGoForGood) {
  on_device([] {
    // Each turn costs a new context and its programs, so this takes strides.
    const auto faults_for = [](int turn) {
      return layer::Faults{.failing_call = 29 * turn, .lasting = true, .longest_delay = 300us};
    };
    EXPECT_GT(fail_each_in_turn(short_pipeline(), faults_for).size(), 2);
  });
}

TEST_P(Faults, ASeekRecoversFromAFailureInTheLastFrame) {
  on_device([] {
    CheckedStream stream(source_of(kEndless) + " ! clblur ! fakesink");
    const auto play_one_frame = [&] {
      stream.forget_outcome();
      gst_element_seek(stream.get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, GST_SEEK_TYPE_SET, 0,
                       GST_SEEK_TYPE_SET, GST_MSECOND);
      gst_element_set_state(stream.get(), GST_STATE_PLAYING);
      return stream.await_end();
    };
    stream.change_to(GST_STATE_PAUSED);
    test_layer().inject({.only = "Kernel", .failing_command = 1});
    EXPECT_FALSE(has_no_error(play_one_frame()));
    // The error may come from the sink's map, before the end of the stream reaches the element.
    const ObjectPtr<GstPad> source(gst_element_get_static_pad(stream["tap"], "sink"));
    while (gst_pad_get_task_state(GST_PAD_PEER(source.get())) == GST_TASK_STARTED) g_usleep(1000);
    EXPECT_TRUE(is_complete(play_one_frame(), 1));
  });
}

INSTANTIATE_FOR_EVERY_DEVICE(Faults);

// A failed command makes the product give up its context, so the next start is a cold one.
void lose_the_device() {
  test_layer().inject({.failing_command = 1});
  EXPECT_FALSE(has_no_error(CheckedStream(short_pipeline()).run()));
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
