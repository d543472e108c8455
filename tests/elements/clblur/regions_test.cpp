// clblur over zones and detected boxes.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "support/accuracy.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"
#include "support/reference_regions.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

Area rounded_outward(const Area& box, const GstVideoInfo& info) {
  const auto down = [](int value, unsigned bits) { return value >> bits << bits; };
  const unsigned across = info.finfo->w_sub[1];
  const unsigned rows = info.finfo->h_sub[1] + (GST_VIDEO_INFO_IS_INTERLACED(&info) ? 1 : 0);
  const int x = down(box.x, across);
  const int y = down(box.y, rows);
  return {x, y, -down(-box.x - box.width, across) - x, -down(-box.y - box.height, rows) - y};
}

class Regions : public OnEveryPath {
 protected:
  static constexpr uint32_t kBlack = 0xff000000;

  static Image filled(const Image& input, const std::vector<Area>& boxes) {
    Image result = input;
    for (const Area& box : boxes) result = pasted(result, exact_fill(input.info, kBlack), box);
    return result;
  }

  static void expect_covered(const Image& result, const Image& input, std::vector<Area> boxes,
                             const Blurring& how, double strength) {
    const auto sigma = [&](const Area& box) {
      return std::max(how.sigma, strength * std::min(box.width, box.height));
    };
    std::ranges::stable_sort(boxes, {}, sigma);
    Image exact = input;
    Image outside = result;
    bool wide = false;
    for (const Area& box : boxes) {
      wide = wide || (sigma(box) > 4 && how.method == "gaussian");
      exact = pasted(exact, exact_blur(input, {.sigma = sigma(box), .method = how.method}),
                     rounded_outward(box, input.info));
      outside = pasted(outside, input, rounded_outward(box, input.info));
    }
    EXPECT_TRUE(is_within(wide ? Limit::coarse : Limit::filtered, result, exact));
    EXPECT_TRUE(outside.components == input.components) << "a sample outside the regions changed";
  }
};
INSTANTIATE_FOR_EVERY_PATH(Regions);

TEST_P(Regions, SeededRandomBoxes) {
  std::mt19937 random(5);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (const std::string& caps :
       {raw_caps("NV12", 161, 97), raw_caps("RGBA", 120, 70), raw_caps("P010_10LE", 90, 70),
        raw_caps("YUY2", 90, 50), raw_caps("GBRA", 60, 50), raw_caps("v210", 96, 40),
        raw_caps("NV12", 100, 80, "interlace-mode=interleaved")}) {
    const Image input = Image::noise(caps);
    const Harness harness(on_path("clblur roi=* sigma=1.5"), caps);
    for (int round = 0; round < 6; ++round) {
      const char* method = std::array{"gaussian", "pixelate", "gaussian", "box"}.at(round % 4);
      std::vector<Area> boxes{{5, 5, 9, 9}};
      for (int box = below(6); box > 0; --box) {
        boxes.push_back({below(input.info.width + 30) - 30, below(input.info.height + 30) - 30,
                         1 + below(110), 1 + below(110)});
      }
      SCOPED_TRACE(caps + " round " + std::to_string(round));
      harness.set("method", method);
      expect_covered(harness.process(with_boxes(input, boxes)), input, boxes,
                     {.sigma = 1.5, .method = method}, 0.3);
    }
    expect_path(harness.element());
  }
}

TEST_P(Regions, ZonesAndBoxesTogetherAndLive) {
  const Image input = Image::noise(raw_caps("NV12", 200, 100));
  const Harness harness(
      on_path("clblur method=fill roi=\"plate, Face\" regions=\" 10%, 12.5 % ,20,30 ; \""),
      input.caps());
  BufferPtr buffer = with_boxes(input, {{100, 50, 10, 10}});
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), "tree", 150, 10, 20, 20);
  EXPECT_TRUE(is_within(Limit::exact, harness.process(std::move(buffer)),
                        filled(input, {{20, 12, 20, 32}, {100, 50, 10, 10}})));
  harness.set("regions", "0,0,4,4");
  harness.set("margin", "0.5");
  EXPECT_TRUE(is_within(Limit::exact, harness.process(with_boxes(input, {{100, 50, 8, 12}})),
                        filled(input, {{0, 0, 6, 6}, {96, 44, 16, 24}})));
  harness.set("regions", "");
  harness.set("roi", "");
  harness.set("color", "0xff10e080");
  EXPECT_TRUE(is_within(Limit::exact, harness.process(input), exact_fill(input.info, 0xff10e080)));
  expect_path(harness.element());
}

TEST_P(Regions, AbsurdBoxesAreClippedAndCovered) {
  const Image input = Image::noise(raw_caps("GRAY8", 60, 40));
  for (const char* shape : {"rectangle", "ellipse"}) {
    const Harness harness(on_path(std::string("clblur method=fill roi=* shape=") + shape),
                          input.caps());
    EXPECT_TRUE(
        is_within(Limit::exact,
                  harness.process(with_boxes(
                      input, {{50, 30, -1, -1}, {G_MAXINT, G_MAXINT, -1, 5}, {5, 5, 0, 0}})),
                  filled(input, {{50, 30, 10, 10}})));
    harness.set("regions", "-1e12,-1e12,1000000000010,1e300");
    EXPECT_TRUE(is_within(Limit::exact, harness.process(input), filled(input, {{0, 0, 10, 40}})));
    expect_path(harness.element());
  }
}

TEST_P(Regions, EllipsesAndFeathers) {
  const Image white(raw_caps("GRAY8", 100, 80), [](int, int, int) { return 255; });
  const Harness harness(on_path("clblur method=fill regions=30,20,40,40 feather=10"), white.caps());
  const auto beyond = [](int pixel, int centre, double reach) {
    return std::max(0.0, std::abs(pixel + 0.5 - centre) - reach);
  };
  EXPECT_TRUE(is_within(Limit::filtered, harness.process(white),
                        Image(white.caps(), [&](int, int x, int y) {
                          return 25.5 * std::hypot(beyond(x, 50, 20), beyond(y, 40, 20));
                        })));
  harness.set("shape", "ellipse");
  EXPECT_TRUE(is_within(Limit::filtered, harness.process(white),
                        Image(white.caps(), [&](int, int x, int y) {
                          return 25.5 * (std::hypot(beyond(x, 50, 0.5), beyond(y, 40, 0.5)) - 20);
                        })));
  expect_path(harness.element());
}

TEST_P(Regions, InvertCoversTheRest) {
  const Image input = Image::noise(raw_caps("NV12", 120, 90));
  const Harness harness(on_path("clblur roi=* invert=true sigma=3"), input.caps());
  const Image blurred = exact_blur(input, {.sigma = 3});
  const Area subject{20, 10, 70, 70};
  const Image result = harness.process(with_boxes(input, {subject}));
  EXPECT_TRUE(is_within(Limit::filtered, result,
                        exact_background(input, coverage_of(input.info, subject), {.sigma = 3})));
  EXPECT_TRUE(pasted(result, input, subject).components == result.components);
  EXPECT_TRUE(is_within(Limit::filtered, harness.process(input), blurred));
  expect_path(harness.element());
}

TEST_P(Regions, ALostBoxIsHeldButAMovingOneLeavesNoTrail) {
  const Image input = Image::noise(raw_caps("GRAY8", 80, 40));
  const Harness harness(on_path("clblur method=fill roi=face roi-hold=2"), input.caps());
  const Area first{10, 10, 20, 20};
  const Area moved{12, 10, 20, 20};
  const Area other{50, 10, 20, 20};
  const std::vector<std::pair<std::vector<Area>, std::vector<Area>>> seen_and_covered{
      {{first}, {first}},
      {{moved}, {moved}},
      {{other}, {{12, 10, 22, 20}, other}},
      {{}, {{12, 10, 24, 20}, other}},
      {{}, {other}},
      {{}, {}}};
  for (const auto& [seen, covered] : seen_and_covered) {
    EXPECT_TRUE(
        is_within(Limit::exact, harness.process(with_boxes(input, seen)), filled(input, covered)));
  }
  expect_path(harness.element());
}

TEST_P(Regions, AHeldBoxSurvivesADroppedFrameAndANewSize) {
  const Image small = Image::noise(raw_caps("GRAY8", 16, 16));
  const Harness harness(on_path("clblur method=fill roi=\"plate;face\" roi-hold=5"), small.caps());
  gst_harness_push_upstream_event(
      harness.get(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 1, GST_SECOND, GST_SECOND));
  BufferPtr late = with_boxes(small, {{8, 8, 4, 4}});
  GST_BUFFER_PTS(late.get()) = 0;
  EXPECT_FALSE(harness.push_and_pull(std::move(late)));
  EXPECT_TRUE(is_within(Limit::exact, harness.process(small), filled(small, {{8, 8, 4, 4}})));
  const Image large = Image::noise(raw_caps("GRAY8", 32, 32));
  gst_harness_push_event(harness.get(),
                         gst_event_new_caps(CapsPtr(gst_video_info_to_caps(&large.info)).get()));
  EXPECT_TRUE(is_within(Limit::exact, harness.process(large), filled(large, {{16, 16, 8, 8}})));
  expect_path(harness.element());
}

TEST_P(Regions, ZonesLieInsideACropMeta) {
  const Image input = Image::noise(raw_caps("GRAY8", 16, 16));
  const Harness harness(on_path("clblur method=fill regions=0,0,50%,2"), input.caps());
  BufferPtr buffer = input.to_buffer();
  GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
  crop->x = crop->y = crop->width = crop->height = 8;
  EXPECT_TRUE(
      is_within(Limit::exact, harness.process(std::move(buffer)), filled(input, {{8, 8, 4, 2}})));
  expect_path(harness.element());
}

TEST_P(Regions, DefaultsHideACheckerboard) {
  const Image board(raw_caps("GRAY8", 640, 480),
                    [](int, int x, int y) { return (x / 32 + y / 32) % 2 * 255; });
  const Harness harness(on_path("clblur roi=*"), board.caps());
  const Area face{100, 40, 400, 400};
  const Image result = harness.process(with_boxes(board, {face}));
  const Image gray(board.caps(), [](int, int, int) { return 128; });
  const auto [darkest, lightest] =
      std::ranges::minmax(pasted(gray, result, face).components[0].values);
  EXPECT_LE(lightest - darkest, 25);
  expect_covered(result, board, {face}, {}, 0.3);
  expect_path(harness.element());
}

TEST_P(Regions, ManyBoxesAndTooMany) {
  const Image input = Image::noise(raw_caps("GRAY8", 260, 130));
  const Harness harness(on_path("clblur roi=* sigma=2"), input.caps());
  std::vector<Area> boxes;
  boxes.reserve(4097);
  for (int i = 0; i < 4096; ++i) boxes.push_back({i % 128 * 2, i / 128 * 2, 3, 3});
  const Image blurred = exact_blur(input, {.sigma = 2});
  EXPECT_TRUE(is_within(Limit::filtered, harness.process(with_boxes(input, boxes)),
                        pasted(input, blurred, {0, 0, 257, 65})));
  EXPECT_EQ(harness.message(GST_MESSAGE_WARNING), "");
  boxes.push_back({0, 0, 1, 1});
  EXPECT_TRUE(is_within(Limit::coarse, harness.process(with_boxes(input, boxes)),
                        exact_blur(input, {.sigma = 0.3 * 130})));
  const MiniObjectPtr<GstMessage> message(gst_bus_pop_filtered(harness.bus(), GST_MESSAGE_WARNING));
  ASSERT_TRUE(message);
  g_autoptr(GError) warning = nullptr;
  gst_message_parse_warning(message.get(), &warning, nullptr);
  EXPECT_THAT(warning->message, HasSubstr("4096"));
  EXPECT_TRUE(g_error_matches(warning, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED));
  expect_path(harness.element());
}

TEST_P(Regions, HiddenBoxesAreLeftOutUnseen) {
  const Image input = Image::noise(raw_caps("NV12", 200, 120));
  std::mt19937 random(6);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  std::vector<Area> boxes(300);
  for (Area& box : boxes)
    box = {2 * below(80), 2 * below(50), 2 + 2 * below(5) * 9, 2 + 2 * below(5) * 9};
  const Harness harness(on_path("clblur roi=* sigma=1 region-strength=0.05"), input.caps());
  expect_covered(harness.process(with_boxes(input, boxes)), input, boxes, {.sigma = 1}, 0.05);

  const Image white(raw_caps("GRAY16_LE", 200, 120), [](int, int, int) { return 65535; });
  const Harness soft(on_path("clblur roi=* method=fill feather=30"), white.caps());
  boxes.resize(60);
  const auto beyond = [](int pixel, int begin, int size) {
    return std::max({0.0, begin - pixel - 0.5, pixel + 0.5 - begin - size});
  };
  const Image exact(white.caps(), [&](int, int x, int y) {
    double showing = 65535;
    for (const Area& box : boxes)
      showing *=
          std::min(1.0, std::hypot(beyond(x, box.x, box.width), beyond(y, box.y, box.height)) / 30);
    return showing;
  });
  EXPECT_TRUE(is_within(Limit::filtered, soft.process(with_boxes(white, boxes)), exact));
  expect_path(harness.element());
}

TEST_P(Regions, TheInputIsNeverChanged) {
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  const Harness harness(on_path("clblur method=fill regions=8,8,16,16"), input.caps());
  const BufferPtr shared = harness.pooled(input);
  EXPECT_TRUE(is_within(Limit::exact, harness.process(BufferPtr(gst_buffer_ref(shared.get()))),
                        filled(input, {{8, 8, 16, 16}})));
  EXPECT_TRUE(Image::from_buffer(shared.get(), input.info).components == input.components);
  expect_path(harness.element());
}

TEST_P(Regions, NothingToCoverPassesThrough) {
  const Image input = Image::noise(raw_caps("NV12", 64, 48));
  const Harness harness(on_path("clblur roi=face"), input.caps());
  const BufferPtr buffer = with_boxes(input, {{0, 0, 9, 9}}, "tree");
  EXPECT_EQ(harness.push_and_pull(BufferPtr(gst_buffer_ref(buffer.get()))), buffer);
  EXPECT_EQ(count_of(harness.element(), "uploads") + count_of(harness.element(), "host-copies"), 0);
}

TEST(MalformedRegions, AreAnErrorAtTheStart) {
  const Pipeline pipeline(
      "videotestsrc num-buffers=1 ! clblur name=e regions=\"1,2,3,4;5,six,7,8\" ! fakesink");
  EXPECT_THAT(pipeline.run(), HasSubstr("\"5,six,7,8\""));
  EXPECT_EQ(count_of(pipeline["e"], "frames"), 0);
}

TEST(MalformedRegions, AreRefusedWhilePlaying) {
  const Image input = Image::noise(raw_caps("GRAY8", 32, 32));
  const Harness harness("clblur method=fill regions=2,2,8,8", input.caps());
  harness.set("regions", "0,0,5");
  EXPECT_THAT(harness.message(GST_MESSAGE_WARNING), HasSubstr("\"0,0,5\""));
  EXPECT_TRUE(is_within(Limit::exact, harness.process(input),
                        pasted(input, exact_fill(input.info, 0xff000000), {2, 2, 8, 8})));
  g_autofree gchar* kept = nullptr;
  g_object_get(harness.element(), "regions", &kept, nullptr);
  EXPECT_STREQ(kept, "2,2,8,8");
}

}  // namespace
}  // namespace clvideo::test
