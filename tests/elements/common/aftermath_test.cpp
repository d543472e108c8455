// What comes out of a pipeline that is left running after an error.
#include <gmock/gmock.h>

#include <atomic>

#include "support/mixing.hpp"

namespace clvideo::test {
namespace {

BufferPtr cut_short(const GstBuffer* whole) {
  BufferPtr part(gst_buffer_new_allocate(nullptr, 1, nullptr));
  GST_BUFFER_PTS(part.get()) = GST_BUFFER_PTS(whole);
  return part;
}

TEST(AfterAFailure, OnlyTheEndComesOutUntilAFlush) {
  const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
  for (const char* description :
       {"clblur", "cldeinterlace mode=interlaced", "cltensor width=16 height=16"}) {
    SCOPED_TRACE(description);
    const Harness element(description, input.caps());
    const auto push = [&](BufferPtr frame, int number) {
      return gst_harness_push(element.get(), as_frame(std::move(frame), number).release());
    };
    ASSERT_EQ(push(input.to_buffer(), 0), GST_FLOW_OK);
    const guint before = gst_harness_buffers_received(element.get());
    EXPECT_EQ(push(cut_short(input.to_buffer().get()), 1), GST_FLOW_ERROR);
    EXPECT_EQ(push(input.to_buffer(), 2), GST_FLOW_ERROR);
    gst_harness_push_event(element.get(), gst_event_new_eos());
    EXPECT_TRUE(GST_PAD_IS_EOS(element.get()->sinkpad));
    EXPECT_EQ(gst_harness_buffers_received(element.get()), before);

    element.flush();
    for (const int number : {0, 1}) EXPECT_EQ(push(input.to_buffer(), number), GST_FLOW_OK);
    EXPECT_GT(gst_harness_buffers_received(element.get()), before);
  }
}

// A white picture lies under a copy that `cover` fills with black, until its frame `failing`.
class CoveredCopy {
 public:
  CoveredCopy(const std::string& after_cover, int failing)
      : frames_left_(failing),
        pipeline_(source() + " ! clcompositor name=mix ! " + caps() +
                  " ! appsink name=out sync=false async=false " + source() +
                  " ! clblur name=cover method=fill regions=0,0,48,32 ! " + after_cover +
                  " ! mix.") {
    const auto spoil = [](GstPad*, GstPadProbeInfo* probe, gpointer frames_left) {
      if ((*static_cast<std::atomic<int>*>(frames_left))-- == 0)
        probe->data = cut_short(BufferPtr(GST_PAD_PROBE_INFO_BUFFER(probe)).get()).release();
      return GST_PAD_PROBE_OK;
    };
    gst_pad_add_probe(GST_PAD(pipeline_["cover"]->sinkpads->data), GST_PAD_PROBE_TYPE_BUFFER, spoil,
                      &frames_left_, nullptr);
  }

  const Pipeline& pipeline() const { return pipeline_; }

  // Returns how many there were.
  int expect_black_frames_and_the_end() const {
    const std::vector<Image> frames = pipeline_.frames("out");
    const Image black(caps(), [](int, int, int) { return 0; });
    for (const Image& frame : frames) EXPECT_TRUE(frame.components == black.components);
    gboolean has_ended = FALSE;
    g_object_get(pipeline_["out"], "eos", &has_ended, nullptr);
    EXPECT_TRUE(has_ended);
    return static_cast<int>(frames.size());
  }

 private:
  static std::string caps() { return raw_caps("RGBx", 48, 32); }
  static std::string source() { return "videotestsrc pattern=white num-buffers=20 ! " + caps(); }

  std::atomic<int> frames_left_;
  Pipeline pipeline_;  // last, so that it stops first
};

TEST(AfterAFailure, TheCompositorDoesNotShowWhatTheFailedInputHid) {
  for (const char* after_cover : {"identity", "queue ! clscale", "clcompositor"}) {
    for (const int failing : {0, 3}) {
      SCOPED_TRACE(testing::Message() << after_cover << " at frame " << failing);
      const CoveredCopy copy(after_cover, failing);
      EXPECT_LE(copy.expect_black_frames_and_the_end(), failing);
      EXPECT_THAT(pop_message(copy.pipeline().bus(), GST_MESSAGE_ERROR),
                  testing::HasSubstr("GstClBlur:cover"));
    }
  }
}

TEST(AfterAFailure, TheCompositorGoesOnIfTheApplicationTakesTheInputAway) {
  const CoveredCopy copy("identity", 3);
  GstElement* mix = copy.pipeline()["mix"];
  const auto take_away = [](GstPad* pad, GstPadProbeInfo* probe, gpointer compositor) {
    if (GST_EVENT_TYPE(GST_PAD_PROBE_INFO_EVENT(probe)) != GST_EVENT_EOS) return GST_PAD_PROBE_OK;
    gst_element_release_request_pad(GST_ELEMENT(compositor),
                                    ObjectPtr<GstPad>(gst_pad_get_peer(pad)).get());
    return GST_PAD_PROBE_DROP;
  };
  const ObjectPtr<GstPad> input(gst_element_get_static_pad(mix, "sink_1"));
  gst_pad_add_probe(ObjectPtr<GstPad>(gst_pad_get_peer(input.get())).get(),
                    GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, take_away, mix, nullptr);
  EXPECT_EQ(copy.pipeline().frames("out").size(), 20);
}

TEST(AfterAFailure, TheCompositorMixesAgainAfterASeek) {
  const CoveredCopy copy("identity", 3);
  copy.expect_black_frames_and_the_end();
  std::string errors;
  for (std::string one; !(one = pop_message(copy.pipeline().bus(), GST_MESSAGE_ERROR)).empty();)
    errors += one;
  EXPECT_THAT(errors, testing::HasSubstr("An element in front of sink_1 has failed"));

  ASSERT_TRUE(gst_element_seek(copy.pipeline().get(), 1, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH,
                               GST_SEEK_TYPE_SET, 0, GST_SEEK_TYPE_SET, 6 * GST_SECOND / 30));
  EXPECT_EQ(copy.expect_black_frames_and_the_end(), 6);
}

}  // namespace
}  // namespace clvideo::test
