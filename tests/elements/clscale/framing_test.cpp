// Where the picture goes: zooms, even sizes, rotation tags, and the meta that tells of it.
#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pointwise;

std::string square(const char* format, int width, int height) {
  return raw_caps(format, width, height, "pixel-aspect-ratio=1/1");
}

// The source's size, the map, and the picture's rectangle; or nothing.
std::vector<double> framing_in(GstBuffer* buffer) {
  GstCustomMeta* meta = gst_buffer_get_custom_meta(buffer, "GstClvideoFramingMeta");
  std::vector<double> numbers;
  for (const char* field : {"source-width", "source-height", "xx", "xy", "x0", "yx", "yy", "y0",
                            "picture-x", "picture-y", "picture-width", "picture-height"}) {
    if (meta == nullptr) break;
    GValue number = G_VALUE_INIT;
    g_value_transform(gst_structure_get_value(gst_custom_meta_get_structure(meta), field),
                      g_value_init(&number, G_TYPE_DOUBLE));
    numbers.push_back(g_value_get_double(&number));
  }
  return numbers;
}

std::vector<std::string> caps_sent_by(const Harness& harness) {
  std::vector<std::string> sent;
  while (const MiniObjectPtr<GstEvent> event{gst_harness_try_pull_event(harness.get())}) {
    GstCaps* caps = nullptr;
    if (GST_EVENT_TYPE(event.get()) != GST_EVENT_CAPS) continue;
    gst_event_parse_caps(event.get(), &caps);
    sent.emplace_back(StringPtr(gst_caps_to_string(caps)).get());
  }
  return sent;
}

class Framing : public OnEveryPath {};
INSTANTIATE_FOR_EVERY_PATH(Framing);

TEST_P(Framing, AZoomMatchesTheReferenceAndKeepsCapsAndBorders) {
  const Image input = Image::noise(square("NV12", 80, 50));
  for (const std::string direction : {"identity", "90r"}) {
    const Harness harness(on_path("clscale crop-left=20 crop-top=20 video-direction=" + direction),
                          input.caps(), square("NV12", 40, 40));
    for (const auto& [zoom, x, y, left, top] : {std::array{1.0, 0.9, 0.1, 0.0, 0.0},
                                                {1.25, 0.47, 0.5, 0.07, 0.1},
                                                {4, 1, 0, 0.75, 0},
                                                {100, 0.305, 0.705, 0.3, 0.7}}) {
      harness.set("zoom", std::to_string(zoom));
      harness.set("zoom-x", std::to_string(x));
      harness.set("zoom-y", std::to_string(y));
      const Image result = harness.process(input);
      const Scaling how{.crop = Area{20, 20, 60, 30},
                        .picture = direction == "90r" ? Area{10, 0, 20, 40} : Area{0, 10, 40, 20},
                        .direction = direction,
                        .zoom = {left, top, 1 / zoom}};
      EXPECT_TRUE(is_within(Limit::filtered, result, exact_scale(input, result.info, how))) << zoom;
    }
    EXPECT_EQ(caps_sent_by(harness).size(), 1);
    expect_path(harness.element());
  }
}

TEST_P(Framing, ASlowZoomMovesInEvenSteps) {
  const Image ramp(square("GRAY16_LE", 128, 72), [](int, int x, int) { return 1000 + 500 * x; });
  const Harness harness(on_path("clscale"), ramp.caps());
  for (int frame = 0; frame < 60; ++frame) {
    const double hidden = 0.3 * frame;
    harness.set("zoom", std::to_string(64 / (64 - hidden)));
    const Image result = harness.process(ramp);
    const double position = hidden + 8.5 * (64 - hidden) / 64 - 0.5;
    for (const int y : {0, 71})
      ASSERT_NEAR(result.components[0].at(8, y), 1000 + 500 * position, 1) << frame;
  }
  EXPECT_EQ(caps_sent_by(harness).size(), 1);
  expect_path(harness.element());
}

TEST_P(Framing, AMultipleStretchesTheRemainderWithNoBorder) {
  const Image input = Image::noise(square("NV12", 160, 90));
  for (const auto& [multiple, asked, width, height] :
       {std::tuple("2", "height=60,pixel-aspect-ratio=1/1", 106, 60),
        {"2", "height=48,pixel-aspect-ratio=1/1", 86, 48},
        {"16", "width=100,pixel-aspect-ratio=1/1", 100, 64},
        {"16", "width=100,height=[1,60],pixel-aspect-ratio=1/1", 100, 48},
        {"64", "format=NV12", 192, 64}}) {
    const Harness harness(on_path(std::string("clscale method=catrom size-multiple=") + multiple),
                          input.caps(), std::string("video/x-raw,") + asked);
    const Image result = harness.process(input);
    EXPECT_THAT(
        (std::array{result.info.width, result.info.height, result.info.par_n, result.info.par_d}),
        ElementsAre(width, height, 1, 1));
    EXPECT_TRUE(
        is_within(Limit::filtered, result, exact_scale(input, result.info, {.method = "catrom"})));
    expect_path(harness.element());
  }
}

TEST_P(Framing, AFillActsWhenThePixelAspectIsOpen) {
  const Image input = Image::noise(square("NV12", 128, 72));
  const Harness harness(on_path("clscale method=catrom border-fill=crop"), input.caps(),
                        "video/x-raw,width=36,height=36");
  const Image result = harness.process(input);
  EXPECT_EQ(result.info.par_n, result.info.par_d);
  EXPECT_TRUE(is_within(
      Limit::filtered, result,
      exact_scale(input, result.info, {.method = "catrom", .picture = Area{-14, 0, 64, 36}})));
  expect_path(harness.element());
}

TEST_P(Framing, NoCapsGoOutThatARotationTagWouldChange) {
  const Image input = Image::noise(square("NV12", 128, 72));
  const Harness harness(on_path("clscale method=catrom video-direction=auto"), input.caps(),
                        "video/x-raw,height=32,pixel-aspect-ratio=1/1");
  BufferPtr frame = harness.pooled(input);
  gst_harness_push_event(harness.get(), gst_event_new_tag(gst_tag_list_new(
                                            GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
  const Image result = harness.process(std::move(frame));
  EXPECT_THAT(caps_sent_by(harness), ElementsAre(HasSubstr("width=(int)18")));
  EXPECT_TRUE(is_within(Limit::filtered, result,
                        exact_scale(input, result.info, {.method = "catrom", .direction = "90r"})));
  EXPECT_EQ(count_of(harness.element(), "host-copies"), 0);
  expect_path(harness.element());
}

TEST(HeldCaps, SurviveAFlushAndComeBeforeAnEnd) {
  const Image input = Image::noise(square("GRAY8", 16, 8));
  const Harness flushed("clscale video-direction=auto", input.caps());
  flushed.flush();
  EXPECT_EQ(flushed.process(input).components, input.components);
  const Harness ended("clscale video-direction=auto", input.caps());
  gst_harness_push_event(ended.get(), gst_event_new_eos());
  EXPECT_EQ(caps_sent_by(ended).size(), 1);
}

TEST(HeldCaps, OfALaterStreamCountThoughTheOutputStays) {
  const Harness harness("clscale video-direction=auto method=catrom", "", square("GRAY8", 8, 4));
  for (const int width : {16, 32, 12}) {
    const Image input = Image::noise(square("GRAY8", width, width / 2));
    gst_harness_push_event(harness.get(), gst_event_new_stream_start(input.caps().c_str()));
    harness.set_caps(input.caps());
    const Image result = harness.process(input);
    EXPECT_TRUE(
        is_within(Limit::filtered, result, exact_scale(input, result.info, {.method = "catrom"})));
  }
}

TEST_P(Framing, EachFrameSaysWhereItsPictureCameFrom) {
  const Pipeline chain(
      "videotestsrc num-buffers=1 ! " + square("NV12", 128, 72) + " ! " +
      on_path("clscale name=e") + " ! " + square("NV12", 64, 64) +
      " ! tee name=t ! queue ! videoconvert ! video/x-raw,format=RGB ! appsink name=one "
      "t. ! queue ! clblur ! clscale video-direction=90r zoom=2 ! appsink name=two");
  gst_element_set_state(chain.get(), GST_STATE_PLAYING);
  const auto expect = [&](const char* sink, const std::vector<double>& numbers) {
    EXPECT_THAT(framing_in(gst_sample_get_buffer(chain.pull(sink).get())),
                Pointwise(DoubleNear(1e-9), numbers));
  };
  expect("one", {128, 72, 2, 0, 0, 0, 2, -28, 0, 14, 64, 36});
  expect("two", {128, 72, 0, 1, 32, -1, 0, 68, 0, 0, 64, 64});
  expect_path(chain["e"]);

  const Image input = Image::noise(square("GRAY8", 32, 32));
  const Harness harness(on_path("clscale"), input.caps(), square("NV12", 32, 32));
  EXPECT_TRUE(framing_in(harness.push_and_pull(input.to_buffer()).get()).empty());
  harness.set("crop-left", "16");
  const BufferPtr narrow = harness.push_and_pull(with_boxes(input, {{20, 4, 4, 8}}));
  harness.set("zoom", "2");
  const BufferPtr zoomed = harness.push_and_pull(with_boxes(input, {{22, 12, 4, 8}}));
  EXPECT_THAT(framing_in(narrow.get()), ElementsAre(32, 32, 1, 0, 8, 0, 1, 0, 8, 0, 16, 32));
  const GstVideoRegionOfInterestMeta& box =
      *gst_buffer_get_video_region_of_interest_meta_id(zoomed.get(), 0);
  EXPECT_THAT((std::array{box.x, box.y, box.w, box.h}), ElementsAre(12, 8, 8, 16));
}

TEST_P(Framing, AnUntaggedStreamKeepsItsFirstGuess) {
  const auto flat = [](int c, int, int) { return 60 + 50 * c; };
  for (const std::vector<int>& heights : {std::vector{720, 360, 180}, {180, 720}}) {
    const Harness harness(on_path("clscale"), "", "video/x-raw,width=320,height=180");
    for (const int height : heights) {
      const std::string caps = square("I420", height * 16 / 9, height);
      harness.set_caps(caps);
      const Image result = harness.process(Image(caps, flat));
      EXPECT_TRUE(result.components == Image(result.caps(), flat).components) << height;
    }
    EXPECT_EQ(caps_sent_by(harness).size(), 1);
    expect_path(harness.element());
  }
}

TEST(Negotiation, PartlyTaggedCapsPassUnchangedAndStaySoAtANewSize) {
  for (const std::string tags : {",colorimetry=bt709", ",colorimetry=1:0:0:0"}) {
    const Harness harness("clscale", "", "video/x-raw,width=128,height=72");
    const std::string same = square("I420", 128, 72) + tags;
    harness.set_caps(same);
    const BufferPtr frame = Image::noise(same).to_buffer();
    EXPECT_EQ(harness.push_and_pull(BufferPtr(gst_buffer_ref(frame.get()))), frame);
    EXPECT_TRUE(gst_caps_is_equal(harness.output_caps().get(),
                                  CapsPtr(gst_caps_from_string(same.c_str())).get()));
    harness.set_caps(square("I420", 256, 144) + tags);
    harness.process(Image::noise(square("I420", 256, 144)));
    EXPECT_EQ(caps_sent_by(harness).size(), 1) << tags;
  }
}

TEST(HeldCaps, AreNotThoseOfMemoryThatCannotBeTurned) {
  const Harness harness("clscale video-direction=auto",
                        "video/x-raw(memory:DMABuf),format=NV12,width=16,height=16");
  EXPECT_EQ(caps_sent_by(harness).size(), 1);
}

TEST(Negotiation, ASourceWithNoOpinionGetsSquarePixels) {
  const Harness harness("clscale", "", square("I420", 64, 36));
  const CapsPtr own(gst_caps_from_string(raw_caps("I420", 128, 72).c_str()));
  const CapsPtr chosen(gst_caps_fixate(gst_pad_peer_query_caps(harness.get()->srcpad, own.get())));
  EXPECT_EQ(info_for(chosen.get()).par_d, 1);
}

TEST(Negotiation, ACustomDirectionIsNamedInTheError) {
  EXPECT_THAT(Pipeline("videotestsrc num-buffers=1 ! video/x-raw,format=I420 ! clscale "
                       "video-direction=custom ! fakesink")
                  .run(),
              HasSubstr("video-direction=custom"));
}

}  // namespace
}  // namespace clvideo::test
