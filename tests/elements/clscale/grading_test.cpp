// clscale's lut and colour balance.
#include <gmock/gmock.h>

#include <filesystem>

#include "support/accuracy.hpp"
#include "support/cube.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;

class Grading : public OnEveryPath {};

TEST_P(Grading, ALutActsOnRgbWhateverTheFormats) {
  for (const auto& [cube, from, to, width] : {std::tuple(Cube{2}, "RGB", "RGB", 37),
                                              {Cube{65}, "BGRA", "BGRA", 37},
                                              {Cube{17}, "NV12", "NV12", 37},
                                              {Cube{9, true, -0.25, 0.75}, "P010_10LE", "NV12", 20},
                                              {Cube{33, false, 0.1, 1.5}, "I420", "RGBx", 50},
                                              {Cube{}, "GBR_12LE", "GBR_12LE", 37}}) {
    const ScratchFile file(cube.text());
    const Image input = Image::noise(raw_caps(from, 37, 14));
    const Harness harness(
        on_path("clscale add-borders=false dither=none premultiply=false lut=" + file.path()),
        input.caps(), raw_caps(to, width, 14));
    const Image result = harness.process(input);
    EXPECT_TRUE(is_within(Limit::filtered, result,
                          exact_scale(input, result.info, {.premultiply = false, .lut = cube})))
        << from;
    expect_path(harness.element());
  }
}

TEST_P(Grading, ALutComesBeforeToneMappingAndLinearLight) {
  const Cube cube;
  const ScratchFile file(cube.text());
  for (const Scaling& how :
       {Scaling{.tone = ToneMapping{}, .lut = cube}, {.linear_light = true, .lut = cube}}) {
    const Image input =
        Image::noise(how.tone ? raw_caps("P010_10LE", 32, 16, "colorimetry=bt2100-pq")
                              : raw_caps("NV12", 32, 16));
    const Harness harness(
        on_path("clscale lut=" + file.path() + (how.tone ? "" : " gamma-decode=true")),
        input.caps(), raw_caps("NV12", 16, 8));
    const Image result = harness.process(input);
    EXPECT_TRUE(is_within(Limit::coarse, result, exact_scale(input, result.info, how)));
    expect_path(harness.element());
  }
}

TEST_P(Grading, BalanceGivesVideobalancesResults) {
  for (const std::string settings :
       {"brightness=0.1", "contrast=1.4 brightness=-0.2", "saturation=0", "hue=0.3 saturation=0.8",
        "contrast=0 hue=-1"}) {
    for (const std::string format : {"NV12", "YUY2", "AYUV"}) {
      const Image input = Image::noise(raw_caps(format, 36, 14));
      const Harness harness(on_path("clscale premultiply=false " + settings), input.caps());
      EXPECT_TRUE(is_within(Limit::filtered, harness.process(input),
                            Harness("videobalance " + settings, input.caps()).process(input)))
          << settings;
      expect_path(harness.element());
    }
    // videobalance rounds down twice on its way through YUV.
    const Image rgb(raw_caps("RGBx", 16, 16),
                    [](int c, int x, int y) { return 70 + (c * 31 + 5 * x + 9 * c * y) % 100; });
    const Image ours = Harness(on_path("clscale " + settings), rgb.caps()).process(rgb);
    const Image stock = Harness("videobalance " + settings, rgb.caps()).process(rgb);
    for (size_t c = 0; c < 3; ++c)
      EXPECT_THAT(ours.components[c].values,
                  testing::Pointwise(testing::DoubleNear(5), stock.components[c].values))
          << settings;
  }
}

INSTANTIATE_FOR_EVERY_PATH(Grading);

TEST(Grade, TheLastGoodLutStaysWhilePlaying) {
  const ScratchFile good(Cube{}.text());
  const ScratchFile edited(Cube{2}.text() + "1 1 1\n");
  const Image input = Image::noise(raw_caps("RGB", 8, 8));
  const Harness harness("clscale", input.caps());
  const auto gives = [&](const Scaling& how) {
    return is_within(Limit::filtered, harness.process(input), exact_scale(input, input.info, how));
  };
  harness.set("lut", good.path());
  EXPECT_TRUE(gives({.lut = Cube{}}));
  harness.set("lut", edited.path());
  EXPECT_THAT(harness.message(GST_MESSAGE_WARNING),
              testing::AllOf(HasSubstr("Line 12"), HasSubstr("previous one stays")));
  EXPECT_TRUE(gives({.lut = Cube{}}));
  edited.write(Cube{2}.text());
  harness.set("lut", edited.path());
  EXPECT_TRUE(gives({.lut = Cube{2}}));
  harness.set("lut", "");
  EXPECT_TRUE(gives({}));
}

TEST(Grade, ALutThatCannotBeUsedFailsTheStart) {
  const ScratchFile huge("");
  std::filesystem::resize_file(huge.path(), 100'000'001);
  for (const auto& [path, complaint] :
       {std::pair<std::string, const char*>("/no/such.cube", "No such file"),
        {"/dev/zero", "Give the path"},
        {"/", "Give the path"},
        {huge.path(), "limit of 100 MB"}}) {
    EXPECT_THAT(Pipeline("videotestsrc num-buffers=1 ! clscale lut=" + path + " ! fakesink").run(),
                HasSubstr(complaint));
  }
}

TEST(Grade, ColorBalanceSetsThePropertiesAndAnimatesWithNoBuild) {
  const Image input = Image::noise(raw_caps("P010_10LE", 16, 8));
  const Harness harness("clscale contrast=0.5", input.caps());
  const uint64_t built = count_of(harness.element(), "programs-built");
  GstColorBalance* balance = GST_COLOR_BALANCE(harness.element());
  const std::map<std::string, int> values{
      {"HUE", 500}, {"SATURATION", -500}, {"BRIGHTNESS", 100}, {"CONTRAST", -250}};
  for (const GList* item = gst_color_balance_list_channels(balance); item != nullptr;
       item = item->next) {
    auto* channel = GST_COLOR_BALANCE_CHANNEL(item->data);
    gst_color_balance_set_value(balance, channel, values.at(channel->label));
    EXPECT_EQ(gst_color_balance_get_value(balance, channel), values.at(channel->label));
  }
  const Image expected(input.caps(), [&](int c, int x, int y) {
    if (c == 0) return 64 + 0.75 * (input.components[0].at(x, y) - 64) + 102;
    return 512 + (c == 1 ? 0.5 : -0.5) * (input.components[3 - c].at(x, y) - 512);
  });
  EXPECT_TRUE(is_within(Limit::exact, harness.process(input), expected));
  EXPECT_EQ(count_of(harness.element(), "programs-built"), built);
}

}  // namespace
}  // namespace clvideo::test
