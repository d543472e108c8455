// clredact, with an application's handler or elements for its detector.
#include <gmock/gmock.h>

#include <cmath>

#include "privacy/stage.hpp"
#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/merger.hpp"
#include "support/reference_regions.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

// A clredact that is pushed and pulled by hand, with a handler.
class Redact : public Harness {
 public:
  using Detect = std::function<bool(const Redact&, GstSample*)>;

  Redact(const std::string& properties, const std::string& caps, Detect detect)
      : Harness("clredact lead=0 hold=0 margin=0 " + properties, caps, "",
                [this](GstElement* made) {
                  g_signal_connect(made, "detect", G_CALLBACK(on_detect), this);
                }),
        detect_(std::move(detect)) {
    gst_harness_set_live(get(), FALSE);
  }
  ~Redact() { gst_element_set_state(element(), GST_STATE_NULL); }

  void add_box(const Area& box, double confidence = 1) const {
    g_signal_emit_by_name(element(), "add-box", "face", 1.0 * box.x, 1.0 * box.y, 1.0 * box.width,
                          1.0 * box.height, confidence);
  }
  void add_mask(const std::vector<uint8_t>& cells, int width, int height) const {
    g_autoptr(GBytes) bytes = g_bytes_new(cells.data(), cells.size());
    g_signal_emit_by_name(element(), "add-mask", "person", bytes, width, height);
  }
  Image covered(BufferPtr frame) const {
    gst_harness_push(get(), at(0, std::move(frame)).release());
    gst_harness_push_event(get(), gst_event_new_eos());
    const BufferPtr result(gst_harness_pull(get()));
    if (!result) throw std::runtime_error("no frame came out: " + message(GST_MESSAGE_ERROR));
    return Image::from_buffer(result.get(), output_info());
  }

 private:
  static gboolean on_detect(GstElement* /*element*/, GstSample* sample, Redact* self) {
    return static_cast<gboolean>(self->detect_(*self, sample));
  }

  Detect detect_;
};

Image picture_in(GstSample* sample) {
  return Image::from_buffer(gst_sample_get_buffer(sample), info_for(gst_sample_get_caps(sample)));
}

Image filled(const Image& input, const Area& area) {
  return pasted(input, exact_fill(input.info, 0xff000000), area);
}

class ClRedact : public OnEveryPath {};
INSTANTIATE_FOR_EVERY_PATH(ClRedact);

TEST_P(ClRedact, BlursWhatTheHandlerFindsAndKeepsTheCaps) {
  for (const char* format : {"NV12", "RGBA", "P010_10LE", "v210"}) {
    const Image input = Image::noise(raw_caps(format, 96, 48, "pixel-aspect-ratio=1/1"));
    const Redact redact(on_path("detect-size=48 min-confidence=0.5"), input.caps(),
                        [](const Redact& self, GstSample* sample) {
                          EXPECT_EQ(GST_BUFFER_PTS(gst_sample_get_buffer(sample)), 0);
                          self.add_box({6, 4, 12, 10});
                          self.add_box({30, 4, 12, 10}, 0.4);
                          return true;
                        });
    EXPECT_TRUE(is_within(Limit::coarse, redact.covered(input.to_buffer()),
                          pasted(input, exact_blur(input, {.sigma = 6}), {12, 8, 24, 20})));
    EXPECT_TRUE(gst_caps_is_equal(redact.output_caps().get(),
                                  CapsPtr(gst_caps_from_string(input.caps().c_str())).get()));
    expect_path(redact.element());
  }
}

TEST_P(ClRedact, TakesAMaskOfTheWholePicture) {
  const Image input = Image::noise(raw_caps("GRAY8", 64, 32));
  const Image mask(raw_caps("GRAY8", 4, 2),
                   [](int, int x, int y) { return x == 1 && y == 0 ? 255 : 0; });
  const Redact redact(on_path("method=fill detect-size=16"), input.caps(), [](auto& self, auto*) {
    self.add_mask({0, 1, 0, 0, 0, 0, 0, 0}, 4, 2);
    return true;
  });
  EXPECT_TRUE(is_within(Limit::filtered, redact.covered(input.to_buffer()),
                        blended(input, exact_fill(input.info, 0xff000000),
                                coverage_of(input.info, mask.components[0], {0, 0, 64, 32}))));
  expect_path(redact.element());
}

TEST_P(ClRedact, TheDetectorSeesAnUprightPictureWithSquarePixels) {
  // Shown at 128x32, and then turned.
  const Image input(raw_caps("GRAY8", 64, 32, "pixel-aspect-ratio=2/1"), [](int, int x, int y) {
    return Area{8, 0, 16, 8}.holds(x, y) ? 255 : 60;
  });
  const Redact redact(on_path("method=fill detect-size=128"), input.caps(),
                      [](const Redact& self, GstSample* sample) {
                        const Image seen = picture_in(sample);
                        EXPECT_STREQ(seen.info.finfo->name, "RGB");
                        EXPECT_EQ(std::pair(seen.info.width, seen.info.height), std::pair(32, 128));
                        EXPECT_EQ(seen.components[0].at(28, 30), 255);
                        self.add_box({24, 16, 8, 32});
                        return true;
                      });
  gst_harness_push_event(redact.get(), gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION,
                                                                          "rotate-90", nullptr)));
  EXPECT_TRUE(
      is_within(Limit::exact, redact.covered(input.to_buffer()), filled(input, {8, 0, 16, 8})));
  EXPECT_EQ(redact.message(GST_MESSAGE_WARNING), "");
  expect_path(redact.element());
}

TEST_P(ClRedact, TheDetectorSeesOneFieldOfInterlacedVideo) {
  for (const char* scan : {"interleaved", "mixed"}) {
    const Image input(
        raw_caps("I420", 64, 48, std::string("pixel-aspect-ratio=1/1,interlace-mode=") + scan),
        [](int c, int, int y) { return c > 0        ? 128
                                       : y % 2 == 0 ? 235
                                                    : 16; });
    const Redact redact(on_path("method=fill detect-size=64"), input.caps(),
                        [](const Redact& self, GstSample* sample) {
                          const Image seen = picture_in(sample);
                          EXPECT_FALSE(GST_VIDEO_INFO_IS_INTERLACED(&seen.info));
                          EXPECT_EQ(seen.info.height, 48);
                          EXPECT_GE(std::ranges::min(seen.components[1].values), 254);
                          self.add_box({8, 8, 16, 16});
                          return true;
                        });
    EXPECT_TRUE(
        is_within(Limit::exact, redact.covered(input.to_buffer()), filled(input, {8, 8, 16, 16})));
    expect_path(redact.element());
  }
}

TEST_P(ClRedact, TheDetectorSeesHdrToneMappedAndTheFrameStaysHdr) {
  // 100 nits, which is 190 in SDR, and 130 if it is taken for SDR.
  const Image input(raw_caps("P010_10LE", 32, 32, "colorimetry=bt2100-pq"),
                    [](int c, int, int) { return c > 0 ? 512 : 509; });
  const Redact redact(on_path("detect-size=16"), input.caps(),
                      [](const Redact&, GstSample* sample) {
                        EXPECT_NEAR(picture_in(sample).components[0].at(8, 8), 190, 4);
                        return true;
                      });
  EXPECT_TRUE(is_within(Limit::exact, redact.covered(input.to_buffer()), input));
  EXPECT_EQ(redact.output_info().colorimetry.transfer, GST_VIDEO_TRANSFER_SMPTE2084);
  expect_path_by_name(redact.element());
}

TEST(ClRedactHandler, AFailureOrANonsensicalAnswerCoversTheFrame) {
  const Image input = Image::noise(raw_caps("GRAY8", 32, 32));
  const auto box = [](double x, double size) {
    return [=](const Redact& self, GstSample*) {
      g_signal_emit_by_name(self.element(), "add-box", "face", x, x, size, size, 1.0);
      return true;
    };
  };
  const std::vector<std::pair<Redact::Detect, const char*>> failures{
      {[](auto&, auto*) { return false; }, "did not return TRUE"},
      {box(NAN, 4), "no number"},
      {box(8, -4), "negative size"},
      {box(0.25, 0.5), "fractions"},
      {box(100, 20), "beyond the picture"},
      {[](auto& self, auto*) {
         self.add_mask({255, 255, 255}, 2, 2);
         return true;
       },
       "width times height"}};
  for (const auto& [detect, cause] : failures) {
    const Redact redact("method=fill detect-size=32", input.caps(), detect);
    EXPECT_TRUE(
        is_within(Limit::exact, redact.covered(input.to_buffer()), filled(input, {0, 0, 32, 32})));
    EXPECT_THAT(redact.message(GST_MESSAGE_WARNING), HasSubstr(cause));
  }
}

std::string redacting(const std::string& source, const std::string& properties,
                      const std::string& after = "identity") {
  return source + " ! clredact name=redact method=fill detect-size=96 " + properties + " ! " +
         after + " ! " + kWatch;
}

TEST(ClRedactStreams, DetectsEverySoManyFramesAndOnTheLast) {
  Stage stage(redacting(camera("num-buffers=34"), "detect-every=6 lead=0 hold=0"));
  stage.make_handler(stage["redact"]);
  for (int run = 1; run <= 2; ++run) {
    EXPECT_TRUE(stage.run());
    EXPECT_EQ(stage.frames(), std::string(size_t{34} * run, '.'));
    EXPECT_EQ(count_of(stage["redact"], "frames-detected"), 7);
    stage.set_state(GST_STATE_NULL);
  }
}

TEST(ClRedactStreams, SkipsNoPhotoAndNoFrameBeforeALongPause) {
  for (const bool are_photos : {true, false}) {
    Stage stage(redacting(camera("num-buffers=12") + " ! capssetter caps=video/x-raw,framerate=0/1",
                          "detect-every=6 lead=0 hold=0"),
                are_photos ? jumping : walking);
    stage.make_handler(stage["redact"]);
    stage.retime = [=](int frame, GstBuffer* buffer) {
      GST_BUFFER_DURATION(buffer) = GST_CLOCK_TIME_NONE;
      GST_BUFFER_PTS(buffer) =
          are_photos ? GST_CLOCK_TIME_NONE : GST_BUFFER_PTS(buffer) + (frame / 4) * GST_SECOND * 20;
    };
    EXPECT_TRUE(stage.run());
    EXPECT_EQ(stage.frames(), std::string(12, '.'));
  }
}

TEST(ClRedactStreams, LeadsAndHoldsByHalfASecond) {
  Stage stage(redacting(camera("num-buffers=60"), ""), [](int) { return walking(0); });
  const auto detect = +[](GstElement* element, GstSample* sample, gpointer) -> gboolean {
    if (GST_BUFFER_PTS(gst_sample_get_buffer(sample)) == GST_SECOND)
      g_signal_emit_by_name(element, "add-box", "face", 2.0, 6.0, 8.0, 8.0, 1.0);
    return TRUE;
  };
  g_signal_connect(stage["redact"], "detect", G_CALLBACK(detect), nullptr);
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), std::string(15, 'L') + std::string(31, '.') + std::string(14, 'L'));
}

TEST(ClRedactStreams, LiveASlowDetectorSkipsFramesAndNoneIsCoveredWhole) {
  Stage stage(redacting(camera("is-live=true num-buffers=45"), "latency=5000000000"));
  stage.make_handler(stage["redact"]);
  stage.detector_sees = [](int) {
    g_usleep(150000);
    return true;
  };
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), std::string(45, '.'));
  EXPECT_LT(count_of(stage["redact"], "frames-detected"), 30);
}

TEST(ClRedactStreams, LiveFramesThatComeEarlyAreNotSkipped) {
  Stage stage(redacting(camera("is-live=true num-buffers=12"), "lead=0 hold=0"), jumping);
  stage.make_handler(stage["redact"]);
  stage.retime = [](int, GstBuffer* buffer) { GST_BUFFER_PTS(buffer) += 100 * GST_SECOND; };
  stage.detector_sees = [](int) {
    g_usleep(100000);
    return true;
  };
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), std::string(12, '.'));
}

TEST(ClRedactStreams, TheLastFrameBeforeALiveSourceFallsQuietIsDetected) {
  Stage stage(redacting(camera("is-live=true num-buffers=10"),
                        "lead=0 hold=0 detect-every=6 latency=3000000000"));
  stage.make_handler(stage["redact"]);
  stage.retime = [&](int frame, GstBuffer*) { EXPECT_TRUE(frame < 9 || stage.await_frames(9)); };
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), std::string(10, '.'));
}

TEST(ClRedactStreams, FollowsAChangeOfSizeFormatOrRate) {
  for (const char* second :
       {"width=384,height=128", "width=96,height=128", "format=NV12", "framerate=25/1"}) {
    Stage stage(redacting(camera("num-buffers=5") + " ! parts. " +
                              camera("num-buffers=5", "", "twin") +
                              " ! videoconvertscale add-borders=false ! videorate ! video/x-raw," +
                              second + " ! parts. concat name=parts",
                          "detect-every=3"));
    stage.make_handler(stage["redact"]);
    EXPECT_TRUE(stage.run()) << second << stage.messages();
    EXPECT_THAT(stage.frames(), testing::MatchesRegex("[.]{9,11}")) << second;
  }
}

TEST(ClRedactStreams, ElementsDetectInAnyFormatAndSizeThatTheyAskFor) {
  Stage stage(
      redacting(camera("num-buffers=20"),
                "lead=0 hold=0 detector=\"capsfilter caps=video/x-raw,format=GRAY8,width=64,"
                "height=64,pixel-aspect-ratio=1/1 ! identity name=finder\""),
      jumping);
  const auto on_added = +[](GstBin*, GstBin*, GstElement* element, Stage* self) {
    if (std::string_view(GST_OBJECT_NAME(element)) == "finder") self->make_detector(element);
  };
  g_signal_connect(stage.get(), "deep-element-added", G_CALLBACK(on_added), &stage);
  EXPECT_TRUE(stage.run()) << stage.messages();
  EXPECT_EQ(stage.frames(), std::string(20, '.'));
}

TEST(ClRedactStreams, WhatItHasCoveredIsNotMissedDownstream) {
  Stage stage(redacting(camera("num-buffers=5"), "",
                        "videoflip video-direction=horiz ! clblur method=fill roi=plate"));
  stage.make_handler(stage["redact"]);
  EXPECT_TRUE(stage.run());
  EXPECT_EQ(stage.frames(), ".....");
}

TEST(ClRedactStreams, ADetectorThatCannotBeMadeFailsTheStart) {
  for (const auto& [detector, cause] : {std::pair("nosuchelement", "cannot be made"),
                                        {"identity ! fakesink", "Leave out any source or sink"},
                                        {"capsfilter caps=audio/x-raw", "must take raw video"}}) {
    Stage stage(redacting(camera("num-buffers=5"), std::string("detector=\"") + detector + '"'));
    EXPECT_FALSE(stage.run());
    EXPECT_THAT(stage.messages(), HasSubstr(cause));
    EXPECT_EQ(stage.frames(), "");
  }
}

}  // namespace
}  // namespace clvideo::test
