// What clblur does so that no face is left in the clear, and what it says when one may be.
#include <gmock/gmock.h>

#include <cmath>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

Image white_frame(int width = 160, int height = 96) {
  return {raw_caps("GRAY8", width, height, "pixel-aspect-ratio=1/1"),
          [](int, int, int) { return 255; }};
}

testing::AssertionResult covers(const Image& result, const std::vector<Area>& boxes) {
  Image exact = white_frame(result.info.width, result.info.height);
  for (const Area& box : boxes) exact = pasted(exact, exact_fill(exact.info, 0xff000000), box);
  return is_within(Limit::exact, result, exact);
}

class Redaction : public OnEveryPath {};
INSTANTIATE_FOR_EVERY_PATH(Redaction);

TEST_P(Redaction, DefaultsHideLargeText) {
  const Area plate{20, 20, 248, 54};
  const Image strokes(raw_caps("GRAY8", 288, 96),
                      [](int, int x, int y) { return y >= 29 && y < 65 && x % 28 < 14 ? 0 : 255; });
  const Harness harness(on_path("clblur regions=20,20,248,54"), strokes.caps());
  const Image result = harness.process(strokes);
  const auto row = result.components[0].values.begin() + ptrdiff_t{47} * 288;
  const auto [darkest, lightest] = std::minmax_element(row + 60, row + 228);
  EXPECT_LE(*lightest - *darkest, 2);
  EXPECT_TRUE(is_within(Limit::coarse, result,
                        pasted(strokes, exact_blur(strokes, {.sigma = 0.3 * 54}), plate)));
  expect_path(harness.element());
}

TEST_P(Redaction, AHeldBoxGoesOnMoving) {
  const Image white = white_frame();
  const Harness harness(on_path("clblur method=fill roi=face roi-hold=5"), white.caps());
  const Harness inverted(
      on_path("clblur method=fill color=0xffffffff roi=face roi-hold=5 invert=true"), white.caps());
  const Image black = exact_fill(white.info, 0xff000000);
  for (const int x : {0, 12, 24}) {
    harness.process(with_boxes(white, {{x, 20, 48, 48}}));
    inverted.process(with_boxes(black, {{x, 20, 48, 48}}));
  }
  for (int lost = 1; lost <= 5; ++lost) {
    EXPECT_TRUE(covers(harness.process(white), {{24, 20, 48 + 12 * lost, 48}}));
    EXPECT_TRUE(covers(inverted.process(black), {{24, 20, 48, 48}}));
  }
  EXPECT_TRUE(covers(harness.process(white), {}));
  expect_path(harness.element());
}

TEST_P(Redaction, AHeldBoxFollowsANewFraming) {
  const Image white = white_frame();
  const Harness scale("clscale add-borders=false", white.caps(), white.caps());
  const Harness harness(on_path("clblur method=fill roi=face roi-hold=5"), white.caps());
  EXPECT_TRUE(covers(harness.process(scale.push_and_pull(with_boxes(white, {{100, 10, 20, 30}}))),
                     {{100, 10, 20, 30}}));
  scale.set("video-direction", "horiz");
  EXPECT_TRUE(covers(harness.process(scale.push_and_pull(white.to_buffer())), {{40, 10, 20, 30}}));
  scale.set("crop-left", "80");
  EXPECT_TRUE(covers(harness.process(scale.push_and_pull(white.to_buffer())), {{80, 10, 40, 30}}));
  expect_path_by_name(harness.element());
}

TEST_P(Redaction, ACutBoxKeepsItsShapeAndStrength) {
  const Image input = Image::noise(raw_caps("GRAY8", 160, 96));
  const std::string cut_caps = raw_caps("GRAY8", 100, 96);
  const Area face{20, 8, 80, 80};
  const Harness scale("clscale crop-left=60", input.caps(), cut_caps);
  const Image cut = scale.process(input);
  const Harness round(on_path("clblur method=fill shape=ellipse roi=face"), cut_caps);
  const Image exact(cut_caps, [&](int, int x, int y) {
    return std::hypot(x, std::max(0.0, std::abs(y - 47.5) - 0.5)) <= 40
               ? 0
               : cut.components[0].at(x, y);
  });
  EXPECT_TRUE(is_within(Limit::exact, round.process(scale.push_and_pull(with_boxes(input, {face}))),
                        pasted(cut, exact, {0, 8, 40, 80})));
  const Harness blur(on_path("clblur roi=face region-strength=0.05"), cut_caps);
  EXPECT_TRUE(is_within(Limit::filtered,
                        blur.process(scale.push_and_pull(with_boxes(input, {face}))),
                        pasted(cut, exact_blur(cut, {.sigma = 4}), {0, 8, 40, 80})));
  expect_path_by_name(blur.element());
}

TEST_P(Redaction, AFacesCopyInABlurredBorderIsCovered) {
  const Image vertical = white_frame(32, 64);
  const Harness scale("clscale border-fill=blur border-sigma=2", vertical.caps(),
                      white_frame(128, 64).caps());
  const Harness harness(on_path("clblur method=fill roi=face"), white_frame(128, 64).caps());
  EXPECT_TRUE(covers(harness.process(scale.push_and_pull(with_boxes(vertical, {{2, 28, 12, 6}}))),
                     {{50, 28, 12, 6}, {8, 16, 40, 24}}));
  EXPECT_EQ(count_of(harness.element(), "boxes-seen"), 1);
  expect_path_by_name(harness.element());
}

TEST_P(Redaction, RoiIsReadAsPeopleTypeIt) {
  const Image white = white_frame(16, 16);
  const Harness harness(on_path("clblur method=fill"), white.caps());
  for (const auto& [typed, type] :
       std::vector<std::pair<const char*, const char*>>{{"'face'", "face"},
                                                        {"[face,person]", "person"},
                                                        {"['dog', \"face\"]", "face"},
                                                        {"dog|face", "face"},
                                                        {"dog\r\nface\r\n", "face"},
                                                        {"ÉLÈVE", "élève"},
                                                        {"e\u0301le\u0300ve", "élève"},
                                                        {"ЛИЦО", "лицо"},
                                                        {"\ufeff“face”", "Face"},
                                                        {"犬，顔", "顔"},
                                                        {"traffic light", "traffic light"},
                                                        {"face (side)", "face (side)"},
                                                        {"\xff,face", "face"},
                                                        {"'*'", ""}}) {
    g_object_set(harness.element(), "roi", typed, nullptr);
    BufferPtr buffer = with_boxes(white, {{2, 2, 4, 4}}, type);
    if (*type != '\0') add_boxes(buffer.get(), {{8, 8, 4, 4}}, "traffic");
    EXPECT_TRUE(covers(harness.process(std::move(buffer)), {{2, 2, 4, 4}})) << typed;
  }
  expect_path(harness.element());
}

TEST_P(Redaction, ConfidenceEmptyFramesAndCounts) {
  const Image white = white_frame(32, 16);
  const Harness harness(on_path("clblur method=fill roi=face min-confidence=0.7 on-empty=cover "
                                "roi-hold=1 regions=30,0,2,2"),
                        white.caps());
  BufferPtr buffer = with_boxes(white, {{0, 0, 4, 4}});
  add_boxes(buffer.get(), {{0, 8, 4, 4}}, "tree");
  for (const auto& [x, confidence] : {std::pair(8, 0.69), {16, 0.7}}) {
    gst_video_region_of_interest_meta_add_param(
        gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", x, 0, 4, 4),
        gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, confidence, nullptr));
  }
  const std::vector<Area> sure{{0, 0, 4, 4}, {16, 0, 4, 4}, {30, 0, 2, 2}};
  EXPECT_TRUE(covers(harness.process(std::move(buffer)), sure));
  EXPECT_TRUE(covers(harness.process(white), sure));
  EXPECT_TRUE(covers(harness.process(white), {{0, 0, 32, 16}}));
  EXPECT_EQ(count_of(harness.element(), "boxes-seen"), 4);
  EXPECT_EQ(count_of(harness.element(), "boxes-covered"), 2);
  EXPECT_EQ(count_of(harness.element(), "frames-covered-whole"), 1);
  expect_path(harness.element());
}

TEST_P(Redaction, AWholeFrameIsCoveredStronglyWithInvertToo) {
  const Image input = Image::noise(raw_caps("GRAY8", 80, 48));
  const Harness harness(on_path("clblur roi=keep invert=true on-empty=cover"), input.caps());
  EXPECT_TRUE(
      is_within(Limit::coarse, harness.process(input), exact_blur(input, {.sigma = 0.3 * 48})));
  expect_path(harness.element());
}

TEST_P(Redaction, AZoneInPixelsAlsoKeepsItsPlaceInAPictureOfAnotherSize) {
  const Harness harness(on_path("clblur method=fill regions=40,24,16,8"), white_frame().caps());
  EXPECT_TRUE(covers(harness.process(white_frame()), {{40, 24, 16, 8}}));
  harness.set_caps(white_frame(80, 48).caps());
  EXPECT_TRUE(covers(harness.process(white_frame(80, 48)), {{40, 24, 16, 8}, {20, 12, 8, 4}}));
  harness.set("regions", "40,24,16,8;2,2,4,4");
  EXPECT_TRUE(covers(harness.process(white_frame(80, 48)),
                     {{40, 24, 16, 8}, {20, 12, 8, 4}, {2, 2, 4, 4}}));
  expect_path(harness.element());
}

void push_tags(const Harness& harness, const char* tags) {
  gst_harness_push_event(harness.get(), gst_event_new_tag(gst_tag_list_new_from_string(tags)));
}

TEST_P(Redaction, AZoneIsAlsoCoveredWhereItLiesInTheUprightPicture) {
  // The upright picture's top left corner is the stored one's bottom left, top right, and so on.
  for (const auto& [tag, upright] : {std::pair("rotate-90", Area{0, 72, 40, 24}),
                                     {"rotate-270", {120, 0, 40, 24}},
                                     {"rotate-180", {120, 72, 40, 24}},
                                     {"flip-rotate-0", {120, 0, 40, 24}}}) {
    const Harness harness(on_path("clblur method=fill regions=0,0,25%,25%"), white_frame().caps());
    push_tags(harness, (std::string("taglist, image-orientation=") + tag).c_str());
    EXPECT_TRUE(covers(harness.process(white_frame()), {{0, 0, 40, 24}, upright})) << tag;
    expect_path(harness.element());
  }
}

TEST(RedactionTags, OnlyTechnicalOnesPassWhereRegionsAreCovered) {
  const auto tags_after = [](const std::string& element) {
    const Harness harness(element, white_frame().caps());
    push_tags(harness,
              "taglist, title=Ann, geo-location-latitude=(double)52.5, device-model=Phone, "
              "image-orientation=rotate-0, language-code=en, video-codec=H264, bitrate=(uint)9");
    const MiniObjectPtr<GstEvent> event(
        gst_pad_get_sticky_event(harness.get()->sinkpad, GST_EVENT_TAG, 0));
    GstTagList* tags = nullptr;
    gst_event_parse_tag(event.get(), &tags);
    std::vector<std::string> names(gst_tag_list_n_tags(tags));
    for (size_t i = 0; i < names.size(); ++i) names[i] = gst_tag_list_nth_tag_name(tags, i);
    return names;
  };
  for (const char* element : {"clblur regions=0,0,8,8", "clblur roi=face"}) {
    EXPECT_THAT(tags_after(element),
                testing::UnorderedElementsAre("image-orientation", "language-code", "video-codec",
                                              "bitrate"));
  }
  EXPECT_EQ(tags_after("clblur roi=face keep-tags=true").size(), 7);
  EXPECT_EQ(tags_after("clblur").size(), 7);
  for (const bool keeps : {false, true}) {
    const Harness harness(std::string("clblur roi=face keep-tags=") + (keeps ? "true" : "false"),
                          white_frame().caps());
    gst_harness_push_event(
        harness.get(),
        gst_event_new_toc(MiniObjectPtr<GstToc>(gst_toc_new(GST_TOC_SCOPE_GLOBAL)).get(), FALSE));
    const MiniObjectPtr<GstEvent> chapters(
        gst_pad_get_sticky_event(harness.get()->sinkpad, GST_EVENT_TOC, 0));
    EXPECT_EQ(chapters != nullptr, keeps);
  }
}

std::string only_warning(const Harness& harness) {
  std::string first = harness.message(GST_MESSAGE_WARNING);
  EXPECT_EQ(harness.message(GST_MESSAGE_WARNING), "");
  return first;
}

std::string warning_about_zones(const std::string& zones) {
  const Harness harness("clblur method=fill regions=" + zones, white_frame().caps());
  for (const Image& frame : {white_frame(), white_frame(), white_frame(80, 48), white_frame()}) {
    harness.set_caps(frame.caps());
    harness.process(frame);
  }
  return only_warning(harness);
}

TEST(RedactionWarnings, OfZonesThatMissTheirMark) {
  EXPECT_THAT(warning_about_zones("110%,0,5%,5%"),
              AllOf(HasSubstr("\"110%,0,5%,5%\""), HasSubstr("160x96")));
  EXPECT_THAT(warning_about_zones("10,10,20,20"),
              AllOf(HasSubstr("160x96 to 80x48"), HasSubstr("%")));
  EXPECT_EQ(warning_about_zones("0,0,50%,50%"), "");
}

TEST(RedactionWarnings, OfARoiThatSelectsNothing) {
  const Image white = white_frame(16, 16);
  const auto warning_after = [&](const std::string& roi, int frames, const std::vector<Area>& boxes,
                                 bool ends) {
    const Harness harness("clblur method=fill roi=" + roi, white.caps());
    for (int i = 0; i < frames; ++i) harness.process(with_boxes(white, boxes));
    if (ends) gst_harness_push_event(harness.get(), gst_event_new_eos());
    return only_warning(harness);
  };
  const std::vector<Area> face{{0, 0, 4, 4}};
  EXPECT_EQ(warning_after("person", 29, face, false), "");
  EXPECT_THAT(warning_after("person", 30, face, false), HasSubstr("are \"face\""));
  EXPECT_THAT(warning_after("person", 70, face, true), HasSubstr("are \"face\""));
  for (const char* slip : {"plate,faces", "\"face plate\"", "plate,fase", "plate,fcae"})
    EXPECT_THAT(warning_after(slip, 1, face, false), HasSubstr("the type \"face\"")) << slip;
  EXPECT_THAT(warning_after("face", 2, {}, true), HasSubstr("No detections arrived"));
  EXPECT_EQ(warning_after("face", 40, face, true), "");
}

TEST(RedactionWarnings, OfATurnThatNobodyHasMade) {
  const auto warning_of = [](const std::string& elements) {
    const Pipeline pipeline(
        "videotestsrc num-buffers=3 ! taginject tags=image-orientation=rotate-90 ! " + elements +
        " ! fakesink name=end");
    gst_element_set_state(pipeline.get(), GST_STATE_PAUSED);
    gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE);
    return pop_message(pipeline.bus(), GST_MESSAGE_WARNING);
  };
  EXPECT_THAT(warning_of("clblur roi=face"), HasSubstr("video-direction=auto"));
  EXPECT_EQ(warning_of("clblur"), "");
  EXPECT_EQ(warning_of("clscale video-direction=auto ! clblur regions=0,0,9,9"), "");
}

// A camera has only so many buffers, and stalls if they are all held.
TEST(BlurOfRegions, AsksUpstreamForTheBuffersThatAreHeldDownstream) {
  const auto asked_by = [](const std::string& element, unsigned held) {
    const Harness blur(element, "");
    const ObjectPtr<GstPad> source(gst_element_get_static_pad(blur.element(), "src"));
    const auto hold = [](GstPad*, GstPadProbeInfo* info, gpointer count) {
      GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
      if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
      gst_query_add_allocation_pool(query, nullptr, 0, GPOINTER_TO_UINT(count), 0);
      return GST_PAD_PROBE_HANDLED;
    };
    gst_pad_add_probe(source.get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, hold,
                      GUINT_TO_POINTER(held), nullptr);
    blur.set_caps(white_frame().caps());
    const CapsPtr caps(gst_caps_from_string(white_frame().caps().c_str()));
    const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), FALSE));
    EXPECT_TRUE(gst_pad_peer_query(blur.get()->srcpad, query.get()));
    guint least = 0;
    gst_query_parse_nth_allocation_pool(query.get(), 0, nullptr, nullptr, &least, nullptr);
    return least;
  };
  EXPECT_EQ(asked_by("clblur roi=face", 20), asked_by("clblur roi=face", 0) + 20);
  EXPECT_EQ(asked_by("clblur", 20), asked_by("clblur", 0));
}

}  // namespace
}  // namespace clvideo::test
