#include <gmock/gmock.h>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/mixing.hpp"

namespace clvideo::test {
namespace {

std::string hd_caps(const std::string& format, int width, int height) {
  const bool is_yuv = GST_VIDEO_FORMAT_INFO_IS_YUV(
      gst_video_format_get_info(gst_video_format_from_string(format.c_str())));
  return raw_caps(format, width, height,
                  is_yuv ? "pixel-aspect-ratio=1/1,colorimetry=bt709,chroma-site=mpeg2"
                         : "pixel-aspect-ratio=1/1");
}

Image picture_in(const std::string& format, int width, int height, unsigned seed = 1) {
  return Image::noise(hd_caps(format, width, height), seed);
}

class Compositing : public OnEveryPath {
 protected:
  static void expect_mixed(const std::vector<Laid>& pictures, const std::string& caps,
                           uint32_t background = 0xff000000,
                           const std::string& method = "bilinear") {
    SCOPED_TRACE(caps);
    const Mix mix(on_path("clcompositor method=" + method +
                          (background == 0 ? " background=transparent" : " background=black")),
                  pictures, caps);
    const Image result = mix.only_frame();
    EXPECT_TRUE(is_within(Limit::coarse, result,
                          exact_mix(exact_fill(result.info, background), pictures, method)));
    expect_path(mix.element());
  }
};

TEST_P(Compositing, BlendsAtOddPlacesAndOverEdgesInEachKindOfFormat) {
  const std::vector<Laid> pictures{{picture_in("NV12", 40, 20), {0, 0, 40, 20}},
                                   {picture_in("I420", 30, 22, 2), {-5, 11, 27, 19}},
                                   {picture_in("BGRA", 19, 9, 3), {13, 3, 19, 9}},
                                   {picture_in("A420", 24, 16, 4), {33, -3, 21, 15}, 0.75},
                                   {picture_in("P010_10LE", 18, 10, 5), {26, 16, 18, 10}, 0.5},
                                   {picture_in("RGB", 5, 5, 6), {47, 25, 1, 1}}};
  for (const char* format : {"NV12", "Y41B", "UYVY", "BGRx", "P010_10LE", "v210", "GBR"})
    expect_mixed(pictures, hd_caps(format, 49, 27));
  expect_mixed(pictures, hd_caps("I420", 49, 27), 0xff000000, "area");
}

TEST_P(Compositing, AlphaAddsUpOverNothingAndIsReplacedBySource) {
  const std::vector<Laid> pictures{{picture_in("RGBA", 30, 16), {1, 1, 30, 16}},
                                   {picture_in("NV12", 16, 12, 2), {21, 9, 19, 13}, 0.5},
                                   {picture_in("AYUV", 12, 8, 3), {3, 7, 12, 8}, 0.5, true},
                                   {picture_in("RGBA", 8, 8, 4), {32, 0, 8, 8}, 1, true}};
  for (const char* format : {"ARGB", "A420", "GBRA", "AYUV64", "NV12"})
    expect_mixed(pictures, hd_caps(format, 42, 24), 0);
}

TEST_P(Compositing, AWallOfSixteenIsScaledStraightIntoPlace) {
  std::vector<Laid> pictures;
  pictures.reserve(16);
  for (int i = 0; i < 16; ++i)
    pictures.push_back({picture_in("NV12", 32, 16, i + 1), {i % 4 * 16, i / 4 * 8, 16, 8}});
  const Mix mix(on_path("clcompositor"), pictures, hd_caps("NV12", 64, 32));
  const Image result = mix.only_frame();
  EXPECT_TRUE(is_within(Limit::filtered, result, exact_mix(exact_fill(result.info, 0), pictures)));
  expect_path(mix.element());
}

TEST_P(Compositing, WhatRepeatsIsUploadedOnceAndWhatIsHiddenNever) {
  std::vector<Laid> pictures{{picture_in("NV12", 8, 8), {2, 2, 8, 8}},
                             {picture_in("NV12", 32, 16), {0, 0, 32, 16}},
                             {picture_in("BGRA", 8, 4, 2), {1, 1, 8, 4}},
                             {picture_in("BGRA", 8, 4, 3), {20, 8, 8, 4}}};
  const Mix mix(on_path("clcompositor sink_2::repeat-after-eos=true"), pictures,
                hd_caps("NV12", 32, 16));
  constexpr int frames = 5;
  mix.push(2, as_frame(pictures[2].image.to_buffer(), 0));
  const BufferPtr frozen = pictures[3].image.to_buffer();
  for (int frame = 0; frame < frames; ++frame) {
    mix.push(0, as_frame(pictures[0].image.to_buffer(), frame));
    mix.push(1, as_frame(picture_in("NV12", 32, 16, 10 + frame).to_buffer(), frame));
    mix.push(3, as_frame(BufferPtr(gst_buffer_copy(frozen.get())), frame));
  }
  mix.end();
  const std::vector<Image> results = mix.pipeline().frames("out");
  ASSERT_EQ(results.size(), frames);
  for (int frame = 0; frame < frames; ++frame) {
    pictures[1].image = picture_in("NV12", 32, 16, 10 + frame);
    EXPECT_TRUE(is_within(Limit::coarse, results[frame], exact_mix(results[frame], pictures)))
        << frame;
  }
  expect_path(mix.element());
  EXPECT_THAT(count_of(mix.element(), "uploads"), testing::AnyOf(0, frames + 2));
}

INSTANTIATE_FOR_EVERY_PATH(Compositing);

// The caps, the times and the first component of each frame.
struct Showing {
  std::string caps;
  std::vector<std::pair<GstClockTime, GstClockTime>> times;
  std::vector<Image> frames;
};

Showing shown_by(const std::string& element, const std::string& rest) {
  const Pipeline pipeline(element + " name=mix " + rest);
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  Showing showing;
  while (const MiniObjectPtr<GstSample> sample = pipeline.pull("out")) {
    const GstVideoInfo info = info_for(gst_sample_get_caps(sample.get()));
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    showing.caps = testing::PrintToString(std::tuple(info.finfo->name + std::string(), info.width,
                                                     info.height, info.fps_n, info.par_n));
    showing.times.emplace_back(GST_BUFFER_PTS(buffer), GST_BUFFER_DURATION(buffer));
    showing.frames.push_back(Image::from_buffer(buffer, info));
  }
  return showing;
}

// Flat pictures leave out the two elements' different filters.
TEST(Compositor, NegotiatesPlacesAndTimesAsCompositorDoes) {
  const auto source = [](const std::string& pattern, int frames, const std::string& fields) {
    return " videotestsrc pattern=" + pattern + " num-buffers=" + std::to_string(frames) +
           " ! video/x-raw," + fields + " ! mix.";
  };
  const std::string sink = " ! appsink name=out sync=false";
  const std::string base = source("white", 4, "format=I420,width=32,height=24,framerate=10/1");
  for (const std::string& rest :
       {"sink_1::xpos=40 sink_1::ypos=8 sink_1::alpha=0.5" + sink + base +
            source("red", 5, "format=I420,width=16,height=32,framerate=25/1"),
        "sink_1::width=24 sink_1::height=24 sink_1::sizing-policy=keep-aspect-ratio "
        "sink_1::repeat-after-eos=true" +
            sink + base + source("blue", 1, "format=NV12,width=8,height=16,framerate=10/1"),
        "background=white sink_0::zorder=5 sink_1::xpos=-8" + sink +
            source("black", 2, "format=RGBx,width=8,height=8") +
            source("green", 3, "format=BGRA,width=24,height=16,pixel-aspect-ratio=2/1"),
        "sink_0::xpos=16" + sink + source("red", 1, "format=RGBx,width=8,height=24"),
        " ! video/x-raw,width=48,height=16,framerate=5/1" + sink + base}) {
    const Showing ours = shown_by("clcompositor", rest);
    const Showing stock = shown_by("compositor", rest);
    EXPECT_EQ(ours.caps, stock.caps) << rest;
    ASSERT_EQ(ours.times, stock.times) << rest;
    for (size_t i = 0; i < ours.frames.size(); ++i)
      EXPECT_TRUE(is_within(Limit::coarse, ours.frames[i], stock.frames[i]))
          << rest << ", frame " << i;
  }
}

TEST(Compositor, HdrIsToneMappedIntoSdrAndSdrLiesAt203NitsInHdr) {
  const Image hdr = Image::noise(raw_caps("P010_10LE", 32, 16, "colorimetry=bt2100-pq"));
  const Image sdr =
      Mix("clcompositor", {{hdr, {0, 0, 16, 8}}}, "video/x-raw,format=NV12").only_frame();
  EXPECT_TRUE(is_within(Limit::coarse, sdr, exact_scale(hdr, sdr.info, {.tone = ToneMapping{}})));

  const Image white(hd_caps("BGRA", 8, 8), [](int, int, int) { return 255; });
  // BT.2408 gives white as 58% of PQ's signal, and 75% of HLG's.
  for (const auto& [colorimetry, signal] :
       {std::pair("bt2100-pq", 0.5807), {"bt2100-hlg", 0.7499}}) {
    const Image below =
        Image::noise(raw_caps("P010_10LE", 16, 8, std::string("colorimetry=") + colorimetry));
    const Image result = Mix("clcompositor", {{below, {0, 0, 16, 8}}, {white, {8, 0, 8, 8}}},
                             "video/x-raw,format=P010_10LE")
                             .only_frame();
    const Image paper(below.caps(), [&, signal = signal](int c, int, int) {
      return c == 0 ? 64 + 876 * signal : 512;
    });
    EXPECT_TRUE(is_within(Limit::filtered, result, pasted(below, paper, {8, 0, 8, 8})))
        << colorimetry;
  }
}

TEST(Compositor, TheBottomPictureKeepsItsFieldsAndOthersShowOne) {
  const Image woven = Image::noise(hd_caps("Y444", 16, 12) + ",interlace-mode=interleaved");
  const Laid logo{picture_in("BGRA", 5, 5), {3, 3, 5, 5}};
  const Image kept =
      Mix("clcompositor", {{woven, {0, 0, 16, 12}}, logo}, "video/x-raw,format=Y444").only_frame();
  EXPECT_EQ(kept.info.interlace_mode, GST_VIDEO_INTERLACE_MODE_INTERLEAVED);
  Image whole(info_for(hd_caps("Y444", 16, 12)));
  whole.components = woven.components;
  EXPECT_TRUE(is_within(Limit::coarse, kept, exact_mix(whole, {logo})));

  const Image combed(woven.caps(), [](int, int, int y) { return y % 2 == 0 ? 200 : 40; });
  const Image flat =
      Mix("clcompositor", {{whole, {0, 0, 16, 12}}, {combed, {0, 0, 16, 12}}}, "video/x-raw")
          .only_frame();
  EXPECT_THAT(flat.components[0].values, testing::Each(200));
}

TEST(Compositor, APadChangesItsCapsWhileItsLastFrameStillShows) {
  const std::vector<Laid> pictures{{picture_in("NV12", 16, 16), {0, 0, 16, 16}},
                                   {picture_in("I420", 8, 8, 2), {4, 4, 8, 8}}};
  const Laid later{picture_in("BGRx", 20, 6, 3), pictures[1].area};
  const Mix mix("clcompositor", pictures, hd_caps("NV12", 16, 16));
  mix.push(1, as_frame(pictures[1].image.to_buffer(), 0));
  gst_util_set_object_arg(G_OBJECT(mix.source(1)), "caps", later.image.caps().c_str());
  mix.push(1, as_frame(later.image.to_buffer(), 3));
  for (int frame = 0; frame < 4; ++frame)
    mix.push(0, as_frame(pictures[0].image.to_buffer(), frame));
  mix.end();
  const std::vector<Image> results = mix.pipeline().frames("out");
  ASSERT_EQ(results.size(), 4);
  for (int frame = 0; frame < 4; ++frame)
    EXPECT_TRUE(
        is_within(Limit::coarse, results[frame],
                  exact_mix(results[frame], {pictures[0], frame < 3 ? pictures[1] : later})))
        << frame;
}

TEST(Compositor, RegionsFollowTheirTile) {
  const std::vector<Laid> pictures{{picture_in("NV12", 32, 16), {0, 0, 16, 8}},
                                   {picture_in("NV12", 16, 16), {16, 8, 32, 32}}};
  const Mix mix("clcompositor", pictures, hd_caps("NV12", 48, 32));
  mix.push(0, as_frame(with_boxes(pictures[0].image, {{8, 4, 8, 8}}), 0));
  mix.push(1, as_frame(with_boxes(pictures[1].image, {{2, 10, 4, 4}}), 0));
  mix.end();
  const MiniObjectPtr<GstSample> sample = mix.pipeline().pull("out");
  std::vector<std::array<guint, 4>> boxes;
  gpointer position = nullptr;
  while (GstMeta* meta =
             gst_buffer_iterate_meta_filtered(gst_sample_get_buffer(sample.get()), &position,
                                              GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto& roi = *reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta);
    boxes.push_back({roi.x, roi.y, roi.w, roi.h});
  }
  EXPECT_EQ(boxes, (decltype(boxes){{4, 2, 4, 4}, {20, 28, 8, 4}}));
}

TEST(Compositor, PicturesOfAnySizeAndPlaceDoNoHarm) {
  const Image white(hd_caps("NV12", 8, 8), [](int c, int, int) { return c == 0 ? 235 : 128; });
  for (const auto& [area, luma] : {std::pair(Area{G_MAXINT, G_MININT, G_MAXINT, G_MAXINT}, 16),
                                   {{-1000000, -1000000, G_MAXINT, G_MAXINT}, 235},
                                   {{16, 0, 8, 8}, 16}}) {
    const Image result =
        Mix("clcompositor background=black", {{white, area}}, hd_caps("NV12", 16, 8)).only_frame();
    EXPECT_THAT(result.components[0].values, testing::Each(luma)) << area.x;
  }
}

TEST(Compositor, LivePadsComeAndGoWithNoBuild) {
  const std::string caps = hd_caps("NV12", 32, 16);
  const Pipeline pipeline("videotestsrc is-live=true pattern=black ! " + caps +
                          " ! clcompositor name=mix ignore-inactive-pads=true ! " + caps +
                          " ! appsink name=out sync=false max-buffers=1 drop=true");
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  const auto await_luma = [&](double luma) {
    for (int tries = 0; tries < 600; ++tries) {
      const MiniObjectPtr<GstSample> sample = pipeline.pull("out");
      if (sample && Image::from_buffer(gst_sample_get_buffer(sample.get()), info_for(caps))
                            .components[0]
                            .at(5, 5) == luma)
        return true;
    }
    return false;
  };
  ASSERT_TRUE(await_luma(16));
  const uint64_t built = count_of(pipeline["mix"], "programs-built");
  for (int round = 0; round < 3; ++round) {
    GstElement* guest = gst_parse_bin_from_description(
        ("videotestsrc is-live=true pattern=white ! capsfilter caps=" + hd_caps("NV12", 20, 10))
            .c_str(),
        TRUE, nullptr);
    gst_bin_add(GST_BIN(pipeline.get()), guest);
    const ObjectPtr<GstPad> pad(gst_element_request_pad_simple(pipeline["mix"], "sink_%u"));
    g_object_set(pad.get(), "xpos", round, "width", 20 - round, nullptr);
    gst_element_link_pads(guest, "src", pipeline["mix"], GST_OBJECT_NAME(pad.get()));
    gst_element_sync_state_with_parent(guest);
    EXPECT_TRUE(await_luma(235)) << pop_message(pipeline.bus(), GST_MESSAGE_ERROR);
    gst_element_set_state(guest, GST_STATE_NULL);
    gst_element_release_request_pad(pipeline["mix"], pad.get());
    gst_bin_remove(GST_BIN(pipeline.get()), guest);
    EXPECT_TRUE(await_luma(16));
  }
  EXPECT_EQ(count_of(pipeline["mix"], "programs-built"), built);
}

}  // namespace
}  // namespace clvideo::test
