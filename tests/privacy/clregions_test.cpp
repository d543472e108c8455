// clregions: which side buffer a frame takes, and that it always goes on.
#include <gmock/gmock.h>

#include <cmath>
#include <thread>

#include "support/buffers.hpp"
#include "support/merger.hpp"

namespace clvideo::test {
namespace {

using Rois = std::vector<std::array<guint, 4>>;

Rois rois_on(const BufferPtr& frame) {
  Rois all;
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             frame.get(), &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto& roi = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    all.push_back({roi.x, roi.y, roi.w, roi.h});
  }
  return all;
}

Image blank(int width, int height, const std::string& more = "") {
  return {raw_caps("GRAY8", width, height, "pixel-aspect-ratio=1/1" + more),
          [](int, int, int) { return 255; }};
}

// As a clblur finds it, after a scaler of ours and a stock one.
bool is_unknown(BufferPtr frame) {
  const Harness stock("videoscale", blank(64, 48).caps(), blank(32, 24).caps());
  const Harness scale("clscale video-direction=180", blank(32, 24).caps());
  const Harness blur("clblur method=fill roi=face", blank(32, 24).caps());
  const Image result = blur.process(scale.push_and_pull(stock.push_and_pull(std::move(frame))));
  return std::ranges::max(result.components[0].values) == 0;
}

class ClRegions : public testing::Test {
 protected:
  const Image frame_ = blank(64, 48);
  const Image small_ = blank(32, 24);
};

TEST_F(ClRegions, AFrameFromAFileWaitsForTheNextSideBuffer) {
  const Merger merger("", frame_.caps(), "boxes_0", small_.caps());
  merger.push_side(at(0, with_boxes(small_, {{2, 2, 8, 8}})));
  for (const int time : {0, 100, 200, 300}) merger.push(at(time, frame_.to_buffer()));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{4, 4, 16, 16}}));
  merger.push_side(at(300, with_boxes(small_, {{6, 2, 8, 8}})));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{4, 4, 24, 16}}));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{4, 4, 24, 16}}));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{12, 4, 16, 16}}));
}

TEST_F(ClRegions, WithoutBridgeAResultStandsUntilItIsTooOld) {
  const Merger merger("bridge=false max-age=200000000", frame_.caps(), "boxes_0", small_.caps());
  for (const int time : {50, 100}) merger.push_side(at(time, with_boxes(small_, {{2, 2, 8, 8}})));
  merger.end_side();
  for (const auto& [time, unknown] :
       {std::pair(0, true), {100, false}, {299, false}, {300, true}}) {
    merger.push(at(time, frame_.to_buffer()));
    EXPECT_EQ(is_unknown(merger.pull()), unknown) << time;
  }
}

TEST_F(ClRegions, OnlyAStreamsLastFramesTakeTheLastResultAndItGrowsByItsMotion) {
  for (const bool stream_ends : {true, false}) {
    const Merger merger("", frame_.caps(), "boxes_0", frame_.caps());
    for (const int x : {20, 24})
      merger.push_side(at(25 * (x - 20), with_boxes(frame_, {{x, 8, 16, 16}})));
    merger.end_side();
    merger.push(at(200, frame_.to_buffer()));
    if (stream_ends) {
      gst_harness_push_event(merger.main().get(), gst_event_new_eos());
      EXPECT_EQ(rois_on(merger.pull()), (Rois{{20, 8, 24, 16}}));
    } else {
      merger.push(at(700, frame_.to_buffer()));
      EXPECT_TRUE(is_unknown(merger.pull()));
    }
  }
}

TEST_F(ClRegions, AFrameTakesItsOwnResultHoweverCloseTheNextOneIs) {
  const Merger merger("", frame_.caps(), "boxes_0", frame_.caps());
  const auto dense = [](guint number, BufferPtr buffer) {
    GST_BUFFER_PTS(buffer.get()) = number % 3 * GST_USECOND * 300;
    return buffer;
  };
  for (guint i = 0; i < 6; ++i)
    merger.push_side(dense(i, with_boxes(frame_, {{static_cast<int>(10 * i), 0, 8, 8}})));
  for (guint i = 0; i < 6; ++i) {
    merger.push(dense(i, frame_.to_buffer()));
    EXPECT_EQ(rois_on(merger.pull()), (Rois{{10 * i, 0, 8, 8}}));
  }
}

TEST_F(ClRegions, AResultWhoseTimeWasRoundedIsStillTheFramesOwn) {
  const Merger merger("", frame_.caps(), "boxes_0", frame_.caps());
  for (guint i = 0; i < 4; ++i) {
    merger.push_side(at(static_cast<int>(std::lround(i * 1000 / 30.0)),
                        with_boxes(frame_, {{static_cast<int>(10 * i), 0, 8, 8}})));
    BufferPtr frame = frame_.to_buffer();
    GST_BUFFER_PTS(frame.get()) = i * GST_SECOND / 30;
    merger.push(std::move(frame));
    EXPECT_EQ(rois_on(merger.pull()), (Rois{{10 * i, 0, 8, 8}}));
  }
}

TEST_F(ClRegions, LiveItReportsItsWaitByDefault) {
  const Merger merger("", frame_.caps(), "boxes_0", small_.caps(), true);
  EXPECT_EQ(gst_harness_query_latency(merger.main().get()), 500 * GST_MSECOND);
}

TEST_F(ClRegions, LiveItWaitsNoLongerThanItsLatencyAndLead) {
  const Merger merger("bridge=false latency=30000000 lead=20000000", frame_.caps(), "boxes_0",
                      small_.caps(), true);
  EXPECT_EQ(gst_harness_query_latency(merger.main().get()), 50 * GST_MSECOND);
  merger.push_side(at(0, with_boxes(small_, {{2, 2, 8, 8}})));
  merger.push(at(100, frame_.to_buffer()));
  const ObjectPtr<GstTestClock> clock(gst_harness_get_testclock(merger.main().get()));
  GstClockID alarm = nullptr;
  gst_test_clock_wait_for_next_pending_id(clock.get(), &alarm);
  EXPECT_EQ(gst_clock_id_get_time(alarm), 150 * GST_MSECOND);
  gst_clock_id_unref(alarm);
  EXPECT_EQ(gst_harness_buffers_received(merger.main().get()), 0);
  gst_test_clock_crank(clock.get());
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{4, 4, 16, 16}}));
  merger.push(at(600, frame_.to_buffer()));
  gst_test_clock_crank(clock.get());
  EXPECT_TRUE(is_unknown(merger.pull()));
}

TEST_F(ClRegions, AStalledSideBranchIsGivenUpWithAWarning) {
  const Merger merger("timeout=500000000", frame_.caps(), "boxes_0", small_.caps());
  for (int time = 0; time < 5000; time += 500) merger.push(at(time, frame_.to_buffer()));
  for (int time = 0; time < 5000; time += 500) EXPECT_TRUE(is_unknown(merger.pull()));
  EXPECT_THAT(merger.main().message(GST_MESSAGE_WARNING), testing::HasSubstr("boxes_0"));
  merger.push_side(at(5000, with_boxes(small_, {{2, 2, 8, 8}})));
  merger.push(at(5000, frame_.to_buffer()));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{4, 4, 16, 16}}));
}

TEST_F(ClRegions, FramesHeldForALeadGoOnWhenNoMoreCome) {
  const Merger merger("lead=500000000 timeout=100000000", frame_.caps(), "boxes_0", small_.caps());
  merger.push_side(at(0, with_boxes(small_, {{2, 2, 8, 8}})));
  merger.push(at(0, frame_.to_buffer()));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{4, 4, 16, 16}}));
  EXPECT_THAT(merger.main().message(GST_MESSAGE_WARNING), testing::HasSubstr("set lead=0"));
}

TEST_F(ClRegions, PositionsMapThroughFramingAndSizeChanges) {
  const Harness letterbox("clscale video-direction=horiz", frame_.caps(), blank(32, 32).caps());
  const Merger merger("", frame_.caps(), "boxes_0", blank(32, 32).caps());
  for (const int time : {0, 40}) {
    BufferPtr side = letterbox.push_and_pull(at(time, frame_.to_buffer()));
    add_boxes(side.get(), {{2, 6, 8, 4}});
    merger.push_side(std::move(side));
  }
  merger.push(at(0, frame_.to_buffer()));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{44, 4, 16, 8}}));
  const Harness crop("clscale crop-left=32", frame_.caps(), blank(32, 48).caps());
  merger.main().set_caps(blank(32, 48).caps());
  merger.push(crop.push_and_pull(at(40, frame_.to_buffer())));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{12, 4, 16, 8}}));
  gst_harness_set_src_caps_str(merger.side(), blank(16, 12).caps().c_str());
  merger.push_side(at(80, with_boxes(blank(16, 12), {{1, 1, 2, 2}})));
  merger.push(at(80, blank(32, 48).to_buffer()));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{2, 4, 4, 8}}));
}

TEST_F(ClRegions, ASideBufferWithNoFramingIsInProportionUnlessItCanOnlyBeTheSource) {
  for (const auto& [frame, wanted] :
       {std::pair(frame_, Rois{{4, 4, 16, 8}}), {blank(48, 64), Rois{{36, 4, 8, 16}}}}) {
    const Harness turn(
        frame.info.width == 64 ? "clscale video-direction=180" : "clscale video-direction=90r",
        small_.caps(), frame.caps());
    const Merger merger("", frame.caps(), "boxes_0", small_.caps());
    merger.push_side(at(0, with_boxes(small_, {{2, 2, 8, 4}})));
    merger.push(turn.push_and_pull(at(0, small_.to_buffer())));
    EXPECT_EQ(rois_on(merger.pull()), wanted);
  }
}

TEST_F(ClRegions, AStillIsOnePictureThatHasEndedAndStandsThroughAFlush) {
  for (const int pictures : {1, 2}) {
    const Merger merger("timeout=100000000", frame_.caps(), "boxes_0",
                        "video/x-raw,format=GRAY8,width=32,height=24,framerate=0/1");
    for (int i = 0; i < pictures; ++i) merger.push_side(at(i, with_boxes(small_, {{2, 2, 8, 8}})));
    merger.end_side();
    merger.push(at(3600000, frame_.to_buffer()));
    EXPECT_EQ(is_unknown(merger.pull()), pictures > 1);
    merger.main().flush();
    merger.push(at(0, frame_.to_buffer()));
    EXPECT_EQ(is_unknown(merger.pull()), pictures > 1);
  }
}

TEST_F(ClRegions, PicturesStandUntilTheNextOnlyOnAPadThatIsSetStill) {
  for (const bool is_still : {false, true}) {
    const Merger merger("timeout=100000000", frame_.caps(), "boxes_0",
                        "video/x-raw,format=GRAY8,width=64,height=48,framerate=0/1");
    gst_child_proxy_set(GST_CHILD_PROXY(merger.main().element()), "boxes_0::still",
                        static_cast<gboolean>(is_still), nullptr);
    for (const int x : {0, 20}) merger.push_side(at(1000 * x, with_boxes(frame_, {{x, 0, 8, 8}})));
    for (const guint x : {0, 20}) {
      merger.push(at(static_cast<int>(1000 * x) + 5000, frame_.to_buffer()));
      BufferPtr frame = merger.pull();
      EXPECT_EQ(rois_on(frame), (is_still ? Rois{{x, 0, 8, 8}} : Rois{}));
      EXPECT_EQ(is_unknown(std::move(frame)), !is_still);
    }
  }
}

TEST_F(ClRegions, FramesWithNoTimeOfTheirOwnPairUpByCount) {
  for (const GstClockTime time : {GST_CLOCK_TIME_NONE, GstClockTime{0}}) {
    const auto stamped = [&](BufferPtr buffer) {
      GST_BUFFER_PTS(buffer.get()) = time;
      return buffer;
    };
    const Merger merger("", frame_.caps(), "boxes_0", frame_.caps());
    for (int i = 0; i < 3; ++i) merger.push(stamped(frame_.to_buffer()));
    for (const guint x : {0, 20, 40}) {
      merger.push_side(stamped(with_boxes(frame_, {{static_cast<int>(x), 0, 8, 8}})));
      EXPECT_EQ(rois_on(merger.pull()), (Rois{{x, 0, 8, 8}}));
    }
  }
}

TEST_F(ClRegions, VideoOfVariableRateIsWaitedForAndAges) {
  const Merger merger("bridge=false", frame_.caps(), "boxes_0",
                      "video/x-raw,format=GRAY8,width=32,height=24,framerate=0/1");
  for (const int time : {0, 40}) {
    merger.push(at(time, frame_.to_buffer()));
    merger.push(at(time + 20, frame_.to_buffer()));
    BufferPtr side = at(time, with_boxes(small_, {{time / 4, 0, 8, 8}}));
    GST_BUFFER_DURATION(side.get()) = 40 * GST_MSECOND;
    merger.push_side(std::move(side));
    for (int i = 0; i < 2; ++i) EXPECT_EQ(rois_on(merger.pull()), (Rois{{time / 2U, 0, 16, 16}}));
  }
  merger.end_side();
  merger.push(at(1000, frame_.to_buffer()));
  EXPECT_TRUE(is_unknown(merger.pull()));
}

TEST_F(ClRegions, TheNextSegmentsFramesWaitAgain) {
  const Merger merger("bridge=false", frame_.caps(), "boxes_0", frame_.caps());
  BufferPtr overlong = at(0, with_boxes(frame_, {{0, 0, 8, 8}}));
  GST_BUFFER_DURATION(overlong.get()) = 100 * GST_MSECOND;
  merger.push_side(std::move(overlong));
  gst_harness_push_event(merger.side(), gst_event_new_segment_done(GST_FORMAT_TIME, 0));
  merger.push(at(40, frame_.to_buffer()));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{0, 0, 8, 8}}));
  gst_harness_push_event(merger.main().get(), gst_event_new_segment_done(GST_FORMAT_TIME, 0));
  for (const int time : {80, 120}) merger.push(at(time, frame_.to_buffer()));
  merger.push_side(at(80, with_boxes(frame_, {{20, 0, 8, 8}})));
  EXPECT_EQ(rois_on(merger.pull()), (Rois{{20, 0, 8, 8}}));
}

TEST_F(ClRegions, WithNoSidePadFramesAreUnknown) {
  const Harness harness("clregions", frame_.caps());
  const ObjectPtr<GstPad> pad(gst_element_request_pad_simple(harness.element(), "mask_%u"));
  EXPECT_STREQ(GST_PAD_NAME(pad.get()), "mask_0");
  gst_harness_push(harness.get(), at(0, frame_.to_buffer()).release());
  gst_element_release_request_pad(harness.element(), pad.get());
  EXPECT_TRUE(is_unknown(BufferPtr(gst_harness_pull(harness.get()))));
}

TEST_F(ClRegions, ItHoldsAGibibyteAtMostAndAsksForAsManyBuffers) {
  const std::string caps = raw_caps("RGBA", 4096, 4096);
  const Merger merger("lead=10000000000 timeout=300000000", caps, "boxes_0", small_.caps());
  const MiniObjectPtr<GstQuery> query(
      gst_query_new_allocation(CapsPtr(gst_caps_from_string(caps.c_str())).get(), TRUE));
  ASSERT_TRUE(gst_pad_peer_query(merger.main().get()->srcpad, query.get()));
  guint asked = 0;
  gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &asked, nullptr);
  EXPECT_EQ(asked, 16);

  // The frames share one memory, which nothing touches.
  const BufferPtr frame(gst_buffer_new_allocate(nullptr, 64 << 20, nullptr));
  guint most_held = 0;
  for (guint pushed = 1; pushed <= 40; ++pushed) {
    merger.push(at(static_cast<int>(33 * pushed), BufferPtr(gst_buffer_copy(frame.get()))));
    most_held = std::max(most_held, pushed - gst_harness_buffers_received(merger.main().get()));
  }
  EXPECT_THAT(most_held, testing::AllOf(testing::Ge(14), testing::Le(16)));
}

// A slow detector that finds a box as far from the left as its frame's number.
GstPadProbeReturn detect(GstPad* /*pad*/, GstPadProbeInfo* probe, gpointer /*data*/) {
  GstBuffer* buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(probe));
  add_boxes(buffer,
            {{static_cast<int>(gst_util_uint64_scale_round(GST_BUFFER_PTS(buffer), 30, GST_SECOND)),
              0, 40, 8}});
  GST_PAD_PROBE_INFO_DATA(probe) = buffer;
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  return GST_PAD_PROBE_OK;
}

constexpr const char* kSource =
    "videotestsrc ! video/x-raw,format=GRAY8,width=512,height=16,framerate=30/1";

void start_detecting(const Pipeline& pipeline) {
  gst_pad_add_probe(
      ObjectPtr<GstPad>(gst_element_get_static_pad(pipeline["detector"], "src")).get(),
      GST_PAD_PROBE_TYPE_BUFFER, detect, nullptr, nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
}

void expect_own_boxes(const Pipeline& pipeline, guint first, guint count) {
  for (guint number = first; number < first + count; ++number) {
    const MiniObjectPtr<GstSample> sample = pipeline.pull("out");
    ASSERT_TRUE(sample);
    const BufferPtr frame(gst_buffer_ref(gst_sample_get_buffer(sample.get())));
    ASSERT_EQ(gst_util_uint64_scale_round(GST_BUFFER_PTS(frame.get()), 30, GST_SECOND), number);
    ASSERT_TRUE(std::ranges::any_of(rois_on(frame), [&](const auto& roi) {
      return roi[0] <= number && roi[0] + roi[2] >= number + 40;
    })) << number;
  }
  EXPECT_EQ(pop_message(pipeline.bus(), GST_MESSAGE_WARNING), "");
}

TEST_F(ClRegions, DefaultQueuesNeverDeadlockAndSeeksReachEveryBranch) {
  for (const std::string& side :
       {std::string("t. ! queue"), std::string(kSource),
        std::string("t. ! queue ! videorate ! video/x-raw,framerate=1/1"),
        std::string(
            "t. ! queue ! r.mask_0 t. ! queue max-size-time=100000000 ! r.boxes_1 t. ! queue")}) {
    SCOPED_TRACE(side);
    const Pipeline pipeline(
        std::string(kSource) +
        " ! tee name=t ! queue ! clregions name=r max-age=1100000000 lead=1500000000 ! "
        "appsink name=out sync=false max-buffers=2 " +
        side + " ! identity name=detector ! r.boxes_0");
    start_detecting(pipeline);
    expect_own_boxes(pipeline, 0, 150);
    for (const guint second : {8, 1}) {
      ASSERT_TRUE(gst_element_seek_simple(pipeline.get(), GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                                          second * GST_SECOND));
      expect_own_boxes(pipeline, 30 * second, 40);
    }
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    expect_own_boxes(pipeline, 0, 5);
  }
}

TEST_F(ClRegions, ALiveStreamGoesOnWhenItsSideBranchStops) {
  const Pipeline pipeline(
      "videotestsrc is-live=true num-buffers=12 ! video/x-raw,format=GRAY8,framerate=60/1 ! tee "
      "name=t ! queue ! "
      "clregions name=r latency=20000000 ! clblur name=blur roi=face method=fill qos=false ! "
      "fakesink t. ! queue ! valve drop=true ! r.boxes_0");
  EXPECT_EQ(pipeline.run(), "");
  EXPECT_EQ(count_of(pipeline["blur"], "frames-covered-whole"), 12);
}

TEST_F(ClRegions, PassesDeviceMemoryAndPoolsThroughWithNoCopy) {
  for (const std::string between :
       {"clscale name=first memory-path=image ! video/x-raw(memory:CLMemory),width=160 ! ", ""}) {
    const Pipeline pipeline("videotestsrc num-buffers=20 ! video/x-raw,format=NV12 ! " + between +
                            "clregions name=r mask_0::type=person ! clblur name=blur roi=person "
                            "memory-path=image ! fakesink "
                            "videotestsrc num-buffers=20 pattern=ball ! "
                            "video/x-raw,format=GRAY8,width=32,height=32 ! r.mask_0");
    EXPECT_EQ(pipeline.run(), "");
    EXPECT_EQ(count_of(pipeline["blur"], "boxes-covered"), 20);
    EXPECT_EQ(count_of(pipeline["blur"], "host-copies"), 0);
    EXPECT_EQ(count_of(pipeline["blur"], "uploads"), between.empty() ? 20 : 0);
    EXPECT_EQ(between.empty() ? 0 : count_of(pipeline["first"], "downloads"), 0);
  }
}

}  // namespace
}  // namespace clvideo::test
