// The deinterlacer, a LUT, the compositor and overlays in one pipeline.
#include <thread>

#include "robustness/scene.hpp"
#include "support/buffers.hpp"
#include "support/cube.hpp"
#include "support/mixing.hpp"

namespace clvideo::test {
namespace {

constexpr int kFeedFrames = 3;
constexpr std::array kBroadcastElements{"fields", "grade", "mix",  "text",
                                        "rung0",  "rung1", "rung2"};

class Broadcast {
 public:
  // For each rung, its frames by time. One that cannot be read is empty.
  using Frames = std::map<std::pair<std::string, GstClockTime>, std::vector<uint8_t>>;

  explicit Broadcast(int rungs,
                     const std::string& length = "num-buffers=" + std::to_string(kFeedFrames))
      : pipeline_(description(rungs, length)) {
    const auto add_text = [](GstPad*, GstPadProbeInfo* probe, gpointer text) {
      BufferPtr frame(gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(probe)));
      probe->data =
          with_overlays(std::move(frame), {static_cast<GstVideoOverlayRectangle*>(text)}).release();
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GST_PAD(pipeline_["text"]->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER,
                      add_text, text_.get(), nullptr);
    const auto keep = +[](GstElement* sink, GstBuffer* buffer, GstPad*, Broadcast* self) {
      GstMapInfo map;
      std::vector<uint8_t> bytes;
      if (gst_buffer_map(buffer, &map, GST_MAP_READ) != FALSE) {
        bytes.assign(map.data, map.data + map.size);
        gst_buffer_unmap(buffer, &map);
      }
      const std::lock_guard lock(self->mutex_);
      self->frames_[{GST_OBJECT_NAME(sink), GST_BUFFER_PTS(buffer)}] = std::move(bytes);
    };
    for (int i = 0; i < rungs; ++i)
      g_signal_connect(pipeline_[("out" + std::to_string(i)).c_str()], "handoff", G_CALLBACK(keep),
                       this);
  }

  const Pipeline& pipeline() const { return pipeline_; }
  // For one rung. It plays on until the queue has stopped, so that no wrong frame goes unseen.
  std::string run_past_any_error() const {
    // A pipeline that fails as it prerolls would never play.
    g_object_set(pipeline_["out0"], "async", FALSE, nullptr);
    if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE) {
      const ObjectPtr<GstPad> queue(gst_pad_get_peer(GST_PAD(pipeline_["rung0"]->sinkpads->data)));
      const auto deadline = std::chrono::steady_clock::now() + 60s;
      while (gst_pad_get_task_state(queue.get()) == GST_TASK_STARTED) {
        if (std::chrono::steady_clock::now() > deadline) return "the pipeline hangs";
        std::this_thread::sleep_for(1ms);
      }
    }
    return pop_message(pipeline_.bus(), GST_MESSAGE_ERROR);
  }

  Frames take_frames() {
    const std::lock_guard lock(mutex_);
    return std::exchange(frames_, {});
  }

 private:
  std::string description(int rungs, const std::string& length) const {
    const std::string picture = ",pixel-aspect-ratio=1/1,colorimetry=bt709";
    std::string all =
        "videotestsrc pattern=zone-plate kt=9 kx2=20 ky2=20 " + length + " ! " +
        raw_caps("NV12", 48, 32, "interlace-mode=interleaved" + picture) +
        " ! cldeinterlace name=fields qos=false ! clscale name=grade qos=false lut=" + lut_.path() +
        " ! clcompositor name=mix sink_1::xpos=3 sink_1::repeat-after-eos=true sink_2::xpos=25 "
        "sink_2::width=20 "
        "sink_2::height=12 ! video/x-raw(ANY),format=NV12,width=48,height=32 ! cloverlaycompositor "
        "name=text qos=false ! tee name=t "
        "videotestsrc pattern=ball foreground-color=0x80ff8000 ! "
        "video/x-raw,format=BGRA,width=8,height=8,framerate=0/1 ! mix. "
        "videotestsrc pattern=colors " +
        length + " ! " + raw_caps("NV12", 32, 24) + picture + " ! mix.";
    for (int i = 0; i < rungs; ++i) {
      const std::string number = std::to_string(i);
      all += " t. ! queue ! clscale qos=false name=rung" + number +
             " ! video/x-raw,width=" + std::to_string(36 - 12 * i) +
             " ! fakesink signal-handoffs=true name=out" + number;
    }
    return all;
  }

  ScratchFile lut_{Cube{}.text()};
  RectanglePtr text_ = overlay_of(Image::noise(raw_caps("BGRA", 30, 5)), {9, 25, 30, 5});
  std::mutex mutex_;
  Frames frames_;
  Pipeline pipeline_;  // last, so that it stops first
};

Broadcast::Frames undisturbed_frames(int rungs, int count = kFeedFrames) {
  Broadcast broadcast(rungs, "num-buffers=" + std::to_string(count));
  EXPECT_EQ(broadcast.pipeline().run(), "");
  Broadcast::Frames frames = broadcast.take_frames();
  EXPECT_EQ(frames.size(), 2 * count * rungs);
  return frames;
}

TEST(Broadcasting, EachSourceFrameGoesUpOnceAndEachOutputComesDownOnce) {
  in_own_process(on_a_discrete_gpu(), [] {
    constexpr uint64_t frames = 20;
    Broadcast broadcast(3, "num-buffers=" + std::to_string(frames));
    ASSERT_EQ(broadcast.pipeline().run(), "");
    std::map<std::string, std::array<uint64_t, 2>> transfers;
    for (const char* name : kBroadcastElements)
      transfers[name] = {count_of(broadcast.pipeline()[name], "uploads"),
                         count_of(broadcast.pipeline()[name], "downloads")};
    EXPECT_EQ(transfers, (decltype(transfers){{"fields", {frames, 0}},
                                              {"grade", {0, 0}},
                                              {"mix", {frames + 1, 0}},
                                              {"text", {1, 0}},
                                              {"rung0", {0, 2 * frames}},
                                              {"rung1", {0, 2 * frames}},
                                              {"rung2", {0, 2 * frames}}}));
  });
}

TEST(Broadcasting, LateCommandsAndSeeksEachWayChangeNoFrame) {
  in_own_process(posing_as("discrete"), [] {
    constexpr int count = 9;
    const Broadcast::Frames right = undisturbed_frames(1, count);
    test_layer().inject({.longest_delay = 1ms});
    Broadcast broadcast(1, "");
    const Pipeline& pipeline = broadcast.pipeline();
    gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
    for (const double rate : {1, -1, 1}) {
      gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
      broadcast.take_frames();
      ASSERT_TRUE(gst_element_seek(pipeline.get(), rate, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                   GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET,
                                   count * GST_SECOND / 30));
      ASSERT_EQ(pipeline.run(), "");
      const Broadcast::Frames frames = broadcast.take_frames();
      EXPECT_NEAR(frames.size(), right.size(), rate < 0 ? 1 : 0) << rate;
      // The last ones have the next frame for a neighbour, if the source goes on to make it.
      EXPECT_TRUE(rate < 0 || std::equal(right.begin(), std::prev(right.end(), 2), frames.begin()));
      gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
    }
  });
}

TEST(BroadcastFaults, AnyCallOrCommandMayFail) {
  for (const char* pose : {"integrated", "discrete,nvidia"}) {
    in_own_process(posing_as(pose), [] {
      // The device is kept, so leaks count from a warm start.
      const Broadcast::Frames right = undisturbed_frames(1);
      const layer::Tally baseline = test_layer().references();
      for (const bool is_late : {false, true}) {
        int failures = 0;
        // A stride that shares no factor with a frame's count of calls comes upon each kind.
        for (int turn = 1; !testing::Test::HasFailure(); turn += is_late ? 7 : 11) {
          std::optional<Broadcast> broadcast(std::in_place, 1);
          test_layer().inject(is_late
                                  ? layer::Faults{.failing_command = turn, .longest_delay = 300us}
                                  : layer::Faults{.failing_call = turn});
          const std::string error = broadcast->run_past_any_error();
          gst_element_set_state(broadcast->pipeline().get(), GST_STATE_NULL);
          const std::string victim = test_layer().first_victim();
          SCOPED_TRACE(testing::Message() << "turn " << turn << " failed " << victim);
          test_layer().inject({});
          const Broadcast::Frames frames = broadcast->take_frames();
          EXPECT_THAT(error, testing::AnyOf("", testing::ContainsRegex("OpenCL.*gave -[0-9]+")));
          EXPECT_TRUE(!error.empty() || frames == right);
          for (const auto& [key, bytes] : frames)
            EXPECT_TRUE(bytes.empty() || bytes == right.at(key)) << key.second;
          broadcast.reset();
          // A failed command costs the context, which the next run makes anew.
          if (is_late) undisturbed_frames(1);
          EXPECT_EQ(test_layer().references(), baseline);
          if (victim.empty()) break;
          failures += error.empty() ? 0 : 1;
        }
        EXPECT_GT(failures, 5);
      }
    });
  }
}

}  // namespace
}  // namespace clvideo::test
