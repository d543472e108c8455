// What lies between the tee, clregions and clblur.
#include <gmock/gmock.h>

#include <future>

#include "privacy/stage.hpp"
#include "support/buffers.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

struct Branches {
  std::string side = "identity";
  std::string frames = "identity";
  std::string after = "identity";
  std::string regions;
  std::string source = camera("num-buffers=20");

  std::string description() const {
    return source + " ! tee name=t t. ! queue ! " + side +
           " ! identity name=detector ! r.boxes_0 t. ! queue ! " + frames + " ! clregions name=r " +
           regions + " ! " + after + " ! " + kCover + " ! " + kWatch;
  }
};

constexpr const char* kSquare = " ! video/x-raw,width=96,height=96,pixel-aspect-ratio=1/1";

// The warnings that it gives.
std::string expect_every_frame(char kind, const Branches& branches,
                               const Motion& motion = jumping) {
  Stage stage(branches.description(), motion);
  EXPECT_TRUE(stage.run()) << stage.messages();
  EXPECT_THAT(stage.frames(), testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(kind)))
      << branches.description() << '\n'
      << stage.messages();
  return stage.messages();
}

TEST(Branches, OurOwnElementsMayMoveThePictureOnAnyOfThem) {
  const std::string letterbox = std::string("clscale") + kSquare;
  for (const std::string& mover :
       {std::string("clscale video-direction=horiz"), std::string("clscale video-direction=90r"),
        letterbox, "clscale border-fill=blur border-sigma=1" + std::string(kSquare)}) {
    EXPECT_EQ(expect_every_frame('.', {.frames = mover}), "");
    EXPECT_EQ(expect_every_frame('.', {.after = mover}), "");
  }
  EXPECT_EQ(expect_every_frame('.', {.side = letterbox, .frames = "clscale zoom=1.3 zoom-x=0"}),
            "");
}

TEST(Branches, StockElementsThatKeepThePicturesPlaceRaiseNoDoubt) {
  for (const char* harmless :
       {"videoscale ! video/x-raw,width=96", "videoconvert ! video/x-raw,format=NV12", "videoflip",
        "videoflip video-direction=auto", "videocrop", "videobalance saturation=0",
        "videorate ! video/x-raw,framerate=60/1", "deinterlace"}) {
    EXPECT_EQ(expect_every_frame('.', {.side = harmless}), "");
    EXPECT_EQ(expect_every_frame('.', {.frames = harmless}), "");
    // An older videoflip drops the regions even if it flips nothing.
    if (std::string_view(harmless).starts_with("videoflip")) continue;
    EXPECT_EQ(expect_every_frame('.', {.after = harmless}), "");
  }
}

TEST(Branches, AStockElementThatMovesItIsNamedAndFramesAreCoveredWhole) {
  for (const std::string& mover : {std::string("videoflip name=mover video-direction=horiz"),
                                   std::string("videocrop name=mover left=16"),
                                   std::string("videobox name=mover left=8 right=-8"),
                                   "videoscale name=mover" + std::string(kSquare)}) {
    EXPECT_THAT(expect_every_frame('#', {.side = mover}), HasSubstr("mover moves the picture"));
    EXPECT_THAT(expect_every_frame('#', {.frames = mover}), HasSubstr("mover moves the picture"));
    EXPECT_THAT(expect_every_frame('#', {.after = mover}), HasSubstr("covered whole"));
  }
}

TEST(Branches, AFlipThatIsSetBackStillCountsForTheFramesThatItHasMade) {
  Stage stage(Branches{.frames = "videoflip name=flip ! queue name=waiting"}.description(),
              jumping);
  // Nothing passes until the flip has been undone.
  std::promise<void> undone;
  on_pad(stage["waiting"], "src", GST_PAD_PROBE_TYPE_BUFFER,
         [done = undone.get_future().share()](GstPad*, GstPadProbeInfo&) {
           done.wait();
           return GST_PAD_PROBE_OK;
         });
  on_pad(stage["waiting"], "sink", GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM,
         [](GstPad*, GstPadProbeInfo& probe) {
           return GST_QUERY_TYPE(probe.data) == GST_QUERY_ALLOCATION ? GST_PAD_PROBE_DROP
                                                                     : GST_PAD_PROBE_OK;
         });
  on_pad(stage["flip"], "sink", GST_PAD_PROBE_TYPE_BUFFER, [&](GstPad*, GstPadProbeInfo& probe) {
    const guint64 frame = GST_BUFFER_OFFSET(GST_BUFFER(probe.data));
    if (frame == 5 || frame == 8)
      gst_util_set_object_arg(G_OBJECT(stage["flip"]), "video-direction",
                              frame == 5 ? "horiz" : "identity");
    if (frame == 10) undone.set_value();
    return GST_PAD_PROBE_OK;
  });
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.count('L'), 0) << stage.frames();
}

TEST(Branches, ADeinterlacerBeforeClregionsIsFollowedByTimeAndOneAfterItIsDoubt) {
  const std::string deinterlace = "deinterlace mode=interlaced method=linear";
  expect_every_frame('.', {.side = deinterlace + " ! clscale" + kSquare}, walking);
  expect_every_frame('.', {.frames = deinterlace}, walking);
  EXPECT_THAT(expect_every_frame('#', {.after = deinterlace}), HasSubstr("deinterlacer"));
}

TEST(Branches, RegionsOutliveTheirRoiMetas) {
  Stage stage(Branches{.after = "identity name=eraser"}.description(), jumping);
  on_pad(stage["eraser"], "sink", GST_PAD_PROBE_TYPE_BUFFER, [](GstPad*, GstPadProbeInfo& probe) {
    GstBuffer* frame = GST_BUFFER(probe.data);
    EXPECT_TRUE(gst_buffer_remove_meta(
        frame, gst_buffer_get_meta(frame, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)));
    return GST_PAD_PROBE_OK;
  });
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), std::string(20, '.'));
}

TEST(Branches, AFastFaceIsCoveredBetweenSparseResults) {
  expect_every_frame(
      '.', {.side = "videorate ! video/x-raw,framerate=8/1", .source = camera("num-buffers=120")},
      [](int frame) { return walking(3 * frame); });
}

TEST(Branches, PhotosNeverTakeEachOthersResults) {
  Stage stage(
      Branches{.regions = "lead=500000000 hold=500000000",
               .source = camera("num-buffers=6") + " ! capssetter caps=video/x-raw,framerate=0/1"}
          .description(),
      jumping);
  stage.retime = [](int, GstBuffer* photo) {
    GST_BUFFER_PTS(photo) = GST_BUFFER_DURATION(photo) = GST_CLOCK_TIME_NONE;
  };
  stage.detector_sees = [](int photo) { return photo != 2 && photo != 5; };
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), "..#..#");
}

TEST(Branches, ADetectorThatEndsAfterOneFrameMakesNoStill) {
  Stage stage(Branches{.source = camera("num-buffers=30")}.description());
  stage.detector_sees = [](int picture) { return picture == 0; };
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), '.' + std::string(29, '#'));
}

TEST(Branches, AReleasedDetectorIsMissedThoughAMaskRemains) {
  Stage stage(Branches{.side = "valve name=valve", .source = camera("")}.description() +
              " videotestsrc num-buffers=1 pattern=black ! "
              "video/x-raw,format=RGB ! videoconvert ! video/x-raw,format=GRAY8 ! r.mask_0");
  stage.set_state(GST_STATE_PLAYING);
  ASSERT_TRUE(stage.await_frames(5));
  g_object_set(stage["valve"], "drop", TRUE, nullptr);
  gst_element_release_request_pad(
      stage["r"], ObjectPtr<GstPad>(gst_element_get_static_pad(stage["r"], "boxes_0")).get());
  ASSERT_TRUE(stage.await_frames(stage.frames().size() + 300));
  EXPECT_THAT(stage.frames(), testing::MatchesRegex("\\.+#+"));
}

TEST(Branches, ASideBranchFarAheadOfTheFramesStopsNothing) {
  Stage stage("videotestsrc pattern=white num-buffers=150 ! " + raw_caps("GRAY8", 2048, 2048) +
              " ! tee name=t t. ! queue ! r.mask_0 t. ! queue ! videorate drop-only=true ! "
              "video/x-raw,framerate=1/4 ! clregions name=r ! clscale ! video/x-raw,width=64 ! " +
              kCover + " ! " + kWatch);
  EXPECT_TRUE(stage.run()) << stage.messages();
  EXPECT_THAT(stage.frames(), testing::MatchesRegex("#+"));
  EXPECT_EQ(count_of(stage["blur"], "frames-covered-whole"), 0);
}

TEST(Branches, AProducerWithAFixedPoolIsAskedForEnough) {
  Stage stage(
      Branches{.side = "clscale ! video/x-raw,width=96 ! videorate ! video/x-raw,framerate=4/1",
               .regions = "lead=1000000000",
               .source = camera("num-buffers=80")}
          .description());
  stage.bound_pool(2);
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), std::string(80, '.'));
  EXPECT_EQ(stage.messages(), "");
}

// Frames leave through an appsink, and `answer` makes each one's buffer for an appsrc.
class ModelLoop : public Stage {
 public:
  using Answer = std::function<void(GstBuffer* seen, GstBuffer* answer)>;

  ModelLoop(const std::string& before_model, Answer answer)
      : Stage(camera("num-buffers=30") + " ! tee name=t t. ! queue ! " + before_model +
                  " ! appsink name=model emit-signals=true sync=false async=false "
                  "appsrc name=answers format=time handle-segment-change=true ! r.boxes_0 "
                  "t. ! queue ! clregions name=r timeout=1000000000 ! " +
                  kCover + " ! " + kWatch + " async=false",
              jumping),
        answer_(std::move(answer)) {
    g_signal_connect((*this)["model"], "new-sample", G_CALLBACK(on_sample), this);
    const auto on_end = +[](GstElement*, GstElement* answers) {
      GstFlowReturn flow{};
      g_signal_emit_by_name(answers, "end-of-stream", &flow);
    };
    g_signal_connect((*this)["model"], "eos", G_CALLBACK(on_end), (*this)["answers"]);
  }
  ~ModelLoop() { set_state(GST_STATE_NULL); }

 private:
  static GstFlowReturn on_sample(GstElement* sink, ModelLoop* self) {
    g_autoptr(GstSample) seen = nullptr;
    g_signal_emit_by_name(sink, "pull-sample", &seen);
    if (seen == nullptr) return GST_FLOW_FLUSHING;
    const BufferPtr answer(gst_buffer_new());
    self->answer_(gst_sample_get_buffer(seen), answer.get());
    add_boxes(answer.get(),
              {*bright_area(gst_sample_get_buffer(seen), gst_sample_get_caps(seen), 90)});
    const MiniObjectPtr<GstSample> sample(gst_sample_new(answer.get(), gst_sample_get_caps(seen),
                                                         gst_sample_get_segment(seen), nullptr));
    GstFlowReturn flow{};
    g_signal_emit_by_name((*self)["answers"], "push-sample", sample.get(), &flow);
    return GST_FLOW_OK;
  }

  Answer answer_;
};

void copy_metas(GstBuffer* seen, GstBuffer* answer) {
  gst_buffer_copy_into(answer, seen, GST_BUFFER_COPY_META, 0, -1);
}

ModelLoop::Answer time_off_by(std::optional<GstClockTimeDiff> offset) {
  return [=](GstBuffer* seen, GstBuffer* answer) {
    if (offset) GST_BUFFER_PTS(answer) = GST_BUFFER_PTS(seen) + *offset;
  };
}

TEST(ModelLoops, AnswersWithTheirFramesMetasNeedNoTimes) {
  ModelLoop loop(std::string("clscale") + kSquare, copy_metas);
  EXPECT_TRUE(loop.run());
  EXPECT_EQ(loop.frames(), std::string(30, '.'));
}

TEST(ModelLoops, AnswersWithTheirFramesTimesNeedNoMetas) {
  ModelLoop loop("clscale ! video/x-raw,width=96", time_off_by(0));
  EXPECT_TRUE(loop.run());
  EXPECT_EQ(loop.frames(), std::string(30, '.'));
}

TEST(ModelLoops, AnswersWithNeitherLeaveFramesUnknown) {
  for (const std::optional<GstClockTimeDiff> offset :
       {std::optional(100 * GST_MSECOND), {2 * GST_SECOND}, {}}) {
    ModelLoop loop("identity", time_off_by(offset));
    EXPECT_TRUE(loop.run());
    EXPECT_THAT(loop.frames(), testing::MatchesRegex("[.#]#{29}"));
    EXPECT_THAT(loop.messages(), HasSubstr("Copy each frame's metas"));
  }
}

TEST(ModelLoops, ALetterboxThatTheAnswersDoNotTellOfIsDoubt) {
  ModelLoop loop(std::string("clscale") + kSquare, time_off_by(0));
  EXPECT_TRUE(loop.run());
  EXPECT_EQ(loop.frames(), std::string(30, '#'));
}

TEST(ModelLoops, APauseIsNoStall) {
  ModelLoop loop("identity", copy_metas);
  loop.set_state(GST_STATE_PAUSED);
  ASSERT_TRUE(gst_element_seek_simple(loop.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
  g_usleep(1500000);
  EXPECT_TRUE(loop.run());
  EXPECT_THAT(loop.frames(), testing::MatchesRegex("\\.*"));
  EXPECT_EQ(count_of(loop["blur"], "frames-covered-whole"), 0);
}

std::string detected(const std::string& source) {
  return source +
         " ! tee name=t t. ! queue ! identity name=detector ! r.boxes_0 t. ! queue ! clregions "
         "name=r";
}

TEST(Walls, ACameraThatShowsTwiceIsCoveredTwice) {
  const std::string twice =
      "tee name=u u. ! queue ! mix. u. ! queue ! clcompositor name=mix background=black "
      "sink_1::ypos=70 sink_1::width=150";
  const std::string source = camera("num-buffers=12");
  for (const std::string& description :
       {detected(source) + " ! " + twice,
        source + " ! tee name=t t. ! queue ! identity name=detector ! r.boxes_0 t. ! queue ! " +
            twice + " ! clregions name=r"}) {
    Stage stage(description + " ! " + kCover + " ! " + kWatch, jumping);
    ASSERT_TRUE(stage.run()) << stage.messages();
    EXPECT_EQ(stage.frames(), std::string(12, '.')) << description << stage.messages();
  }
}

TEST(Walls, OneUnknownInputMakesAllUnknown) {
  Stage stage(detected(camera("num-buffers=12")) +
              " ! videoflip video-direction=horiz ! mix. "
              "videotestsrc num-buffers=12 pattern=solid-color foreground-color=0xff808080 ! "
              "video/x-raw,format=I420,width=64,height=64 ! "
              "clcompositor name=mix background=black sink_0::ypos=70 ! " +
              kCover + " ! " + kWatch);
  ASSERT_TRUE(stage.run()) << stage.messages();
  EXPECT_EQ(stage.frames(), std::string(12, '#'));
  EXPECT_THAT(stage.messages(), testing::HasSubstr("videoflip"));
}

}  // namespace
}  // namespace clvideo::test
