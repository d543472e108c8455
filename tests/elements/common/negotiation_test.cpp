#include <gmock/gmock.h>

#include <regex>

#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

// What comes out of `element` between these caps, and what went in.
struct Negotiated {
  Negotiated(const std::string& before, const std::string& element, const std::string& after) {
    const Pipeline pipeline("videotestsrc num-buffers=0 ! " + before + " ! " + element +
                            " name=e ! " + after + " ! fakesink");
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
    error = pipeline.run();
    for (auto [name, info] : {std::pair("sink", &input), {"src", &output}}) {
      const ObjectPtr<GstPad> pad(gst_element_get_static_pad(pipeline["e"], name));
      const CapsPtr caps(gst_pad_get_current_caps(pad.get()));
      gst_video_info_init(info);
      if (caps) gst_video_info_from_caps(info, caps.get());
    }
  }

  static std::string shape(const GstVideoInfo& info) {
    return std::string(info.finfo->name) + " " + std::to_string(info.width) + "x" +
           std::to_string(info.height) + " " + std::to_string(info.par_n) + "/" +
           std::to_string(info.par_d);
  }
  std::string shapes() const { return shape(input) + " to " + shape(output); }

  std::string error;
  GstVideoInfo input{};
  GstVideoInfo output{};
};

TEST(Negotiation, SizesAreVideoscales) {
  int compared = 0;
  for (const std::string from :
       {"width=96,height=54,pixel-aspect-ratio=1/1", "width=72,height=58,pixel-aspect-ratio=16/15",
        "width=33,height=71"}) {
    for (const std::string width :
         {"", ",width=64", ",width=[16,48]", ",width=[80,400,16]", ",width={20,90}"}) {
      for (const std::string height : {"", ",height=40", ",height=[10,30]", ",height=[64,200,8]"}) {
        for (const std::string aspect : {"", ",pixel-aspect-ratio=1/1", ",pixel-aspect-ratio=4/3",
                                         ",pixel-aspect-ratio=[1/2,1/1]"}) {
          const std::string before = "video/x-raw,format=GRAY8," + from;
          const std::string after = "video/x-raw" + width + height + aspect;
          const Negotiated ours(before, "clscale", after);
          ASSERT_EQ(ours.error, "");
          // Where it works out the width, videoscale applies a fixed pixel aspect upside down.
          if (aspect.ends_with("4/3") && width != ",width=64") continue;
          EXPECT_EQ(ours.shapes(), Negotiated(before, "videoscale", after).shapes()) << after;
          ++compared;
        }
      }
    }
  }
  EXPECT_EQ(compared, 192);
}

TEST(Negotiation, UpstreamIsFixedAsWithVideoscale) {
  for (const std::string before :
       {"video/x-raw", "video/x-raw,width=[100,200]", "video/x-raw,height=90,format={NV12,RGB}"}) {
    for (const std::string after :
         {"video/x-raw,width=64,height=36", "video/x-raw,format=RGB,width=150",
          "video/x-raw,format=NV12,height=[1,50]"}) {
      EXPECT_EQ(Negotiated(before, "clscale", after).shapes(),
                Negotiated(before, "videoconvertscale", after).shapes())
          << before << " " << after;
    }
  }
}

TEST(Negotiation, FormatsAreVideoconvertscales) {
  for (const std::string from : {"NV12", "RGBA", "P010_10LE", "GRAY8", "YUY2", "RGB"}) {
    for (const std::string to : {"{RGB,I420}", "{GRAY8,BGRx,Y444}", "{NV12,AYUV,ARGB}",
                                 "{I420,I420_10LE,Y42B}", "{RGB16,RGBA64_LE,NV12}"}) {
      const std::string before = raw_caps(from, 32, 16);
      const std::string after = "video/x-raw,format=" + to;
      EXPECT_EQ(Negotiated(before, "clscale", after).shapes(),
                Negotiated(before, "videoconvertscale", after).shapes());
    }
  }
}

TEST(Negotiation, KeepsTheDisplayAspectRatio) {
  const std::vector<std::array<std::string, 3>> element_asked_and_result{
      {"clscale", "pixel-aspect-ratio=16/15", "I420 675x576 16/15"},
      {"clscale", "height=288,pixel-aspect-ratio=4/3", "I420 270x288 4/3"},
      {"clscale", "width=360", "I420 360x576 2/1"},
      {"clscale", "width=360,pixel-aspect-ratio=1/1", "I420 360x288 1/1"},
      {"clscale", "width=100,height=100", "I420 100x100 5/4"},
      {"clscale crop-left=20 crop-bottom=76", "format=I420", "I420 700x500 1/1"},
      {"clscale video-direction=90l", "height=360,pixel-aspect-ratio=1/1", "I420 288x360 1/1"}};
  for (const auto& [element, asked, result] : element_asked_and_result) {
    EXPECT_EQ(Negotiated::shape(Negotiated(raw_caps("I420", 720, 576, "pixel-aspect-ratio=1/1"),
                                           element, "video/x-raw," + asked)
                                    .output),
              result);
  }
}

TEST(Negotiation, DefaultColoursDoNotChangeWithTheSize) {
  const auto flat = [](int c, int, int) { return 60 + 50 * c; };
  const Harness harness("clscale", raw_caps("I420", 1920, 1080),
                        "video/x-raw,width=854,height=480");
  const Image result = harness.process(Image(raw_caps("I420", 1920, 1080), flat));
  EXPECT_TRUE(result.components == Image(result.caps(), flat).components);
  EXPECT_THAT(result.caps(), HasSubstr("bt709"));
  EXPECT_THAT(result.caps(), HasSubstr("mpeg2"));
}

TEST(Negotiation, HdrSurvivesScaling) {
  const std::string hdr =
      raw_caps("P010_10LE", 32, 16, "colorimetry=bt2100-pq,content-light-level=(string)1000:400");
  const Harness scaled("clscale", hdr, "video/x-raw,width=16,height=8");
  EXPECT_THAT(scaled.process(Image::noise(hdr)).caps(), HasSubstr("bt2100-pq"));
  EXPECT_STREQ(gst_structure_get_string(gst_caps_get_structure(scaled.output_caps().get(), 0),
                                        "content-light-level"),
               "1000:400");
}

TEST(Negotiation, TheOutputSizeChangesWhilePlaying) {
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  const Harness harness("clscale", input.caps());
  for (const int width : {32, 64, 100, 8}) {
    gst_harness_set_sink_caps_str(harness.get(), raw_caps("NV12", width, width * 3 / 4).c_str());
    const Image result = harness.process(input);
    EXPECT_EQ(result.info.width, width);
    EXPECT_TRUE(is_within(Limit::filtered, result, exact_scale(input, result.info)));
  }
}

TEST(Negotiation, ACropOrTurnWhilePlayingResizesAFreeOutput) {
  const Image input = Image::noise(raw_caps("GRAY8", 64, 48));
  const Harness harness("clscale", input.caps());
  harness.process(input);
  harness.set("crop-left", "14");
  EXPECT_TRUE(is_within(
      Limit::exact, harness.process(input),
      exact_scale(input, info_for(raw_caps("GRAY8", 50, 48)), {.crop = Area{14, 0, 50, 48}})));
  harness.set("crop-left", "0");
  harness.set("video-direction", "auto");
  gst_harness_push_event(harness.get(), gst_event_new_tag(gst_tag_list_new(
                                            GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
  EXPECT_TRUE(
      is_within(Limit::exact, harness.process(input),
                exact_scale(input, info_for(raw_caps("GRAY8", 48, 64)), {.direction = "90r"})));
  const MiniObjectPtr<GstEvent> tag(
      gst_pad_get_sticky_event(harness.get()->sinkpad, GST_EVENT_TAG, 0));
  GstTagList* tags = nullptr;
  gst_event_parse_tag(tag.get(), &tags);
  EXPECT_THAT(StringPtr(gst_tag_list_to_string(tags)).get(), HasSubstr("rotate-0"));
}

TEST(Negotiation, UpstreamIsAskedForWhatTheCropTakes) {
  EXPECT_EQ(Negotiated("video/x-raw,format=GRAY8", "clscale crop-left=100",
                       "video/x-raw,width=64,height=48")
                .shapes(),
            "GRAY8 164x48 1/1 to GRAY8 64x48 1/1");
}

TEST(Negotiation, CroppingEverythingIsAnError) {
  EXPECT_THAT(
      Negotiated(raw_caps("GRAY8", 32, 32), "clscale crop-left=16 crop-right=16", "video/x-raw")
          .error,
      HasSubstr("Crop less"));
}

TEST(Negotiation, ACropOfMinusOneIsVideocrops) {
  const Image input = Image::noise(raw_caps("GRAY8", 40, 30, "pixel-aspect-ratio=1/1"));
  for (const std::string sides : {"@left=-1", "@right=-1 @left=3", "@left=-1 @right=-1 @top=4",
                                  "@left=-1 @right=2 @top=-1 @bottom=-1"}) {
    const auto named = [&](const char* prefix) {
      return std::regex_replace(sides, std::regex("@"), prefix);
    };
    const std::string output =
        sides.ends_with("bottom=-1") ? "video/x-raw,width=23,height=11" : "video/x-raw,width=23";
    const Image ours = Harness("clscale " + named("crop-"), input.caps(), output).process(input);
    const Image theirs = Harness("videocrop " + named(""), input.caps(), output).process(input);
    EXPECT_EQ(Negotiated::shape(ours.info), Negotiated::shape(theirs.info)) << sides;
    EXPECT_EQ(ours.components, theirs.components) << sides;
  }
}

TEST(Negotiation, ACropOfMinusOneGoesByTheTurnedSizeAndNeverAdds) {
  const Image input = Image::noise(raw_caps("GRAY8", 40, 30, "pixel-aspect-ratio=1/1"));
  const Image turned =
      Harness("clscale crop-left=-1 video-direction=90r", input.caps(), "video/x-raw,height=16")
          .process(input);
  EXPECT_EQ(Negotiated::shape(turned.info), "GRAY8 30x16 1/1");
  EXPECT_TRUE(is_within(
      Limit::exact, turned,
      exact_scale(input, turned.info, {.crop = Area{24, 0, 16, 30}, .direction = "90r"})));
  const Image larger =
      Harness("clscale crop-left=-1", input.caps(), raw_caps("GRAY8", 80, 60)).process(input);
  EXPECT_TRUE(is_within(Limit::filtered, larger, exact_scale(input, larger.info)));
}

TEST(Negotiation, CroppingEverythingWhilePlayingIsRefused) {
  const Image input = Image::noise(raw_caps("GRAY8", 640, 36));
  const Harness harness("clscale crop-left=40", input.caps());
  const Image before = harness.process(input);
  harness.set("crop-left", "700");
  EXPECT_EQ(harness.process(input).components, before.components);
  EXPECT_THAT(harness.message(GST_MESSAGE_WARNING), HasSubstr("The last crop stays"));
  // The window is empty between these two.
  harness.set("crop-right", "620");
  harness.set("crop-left", "0");
  EXPECT_EQ(harness.process(input).info.width, 20);
  EXPECT_EQ(harness.message(GST_MESSAGE_WARNING), "");
}

TEST(NegotiationForH264, SizeMultipleCountsTheLinesOfAField) {
  const Negotiated encoded(
      "video/x-raw,format=UYVY,width=720,height=486,interlace-mode=interleaved",
      "clscale size-multiple=2", "video/x-raw,format=I420 ! x264enc");
  EXPECT_EQ(encoded.error, "");
  EXPECT_EQ(encoded.output.height, 488);
}

TEST(Negotiation, OtherMemoryPassesThroughClscaleAlone) {
  const std::string caps =
      "video/x-raw(memory:GLMemory),format=RGBA,width=16,height=16,framerate=30/1";
  const BufferPtr buffer(gst_buffer_new());
  const auto through = [&](const char* element, const char* output) {
    return Harness(element, caps, output).push_and_pull(BufferPtr(gst_buffer_ref(buffer.get())));
  };
  EXPECT_EQ(through("clscale", ""), buffer);
  EXPECT_FALSE(through("clscale", "video/x-raw(memory:GLMemory),width=8"));
  EXPECT_FALSE(through("clscale video-direction=horiz", ""));
  EXPECT_FALSE(through("clblur", ""));
}

}  // namespace
}  // namespace clvideo::test
