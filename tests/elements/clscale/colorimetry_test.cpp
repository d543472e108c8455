// Transfer curves, primaries and tone mapping.
#include <gmock/gmock.h>

#include <cmath>

#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Image flat(const std::string& caps, std::array<int, 4> codes) {
  return {caps, [&](int c, int, int) { return codes.at(c); }};
}

class Light : public OnEveryPath {
 protected:
  static Image converted(const std::string& properties, const Image& input,
                         const std::string& output, const std::string& more_input_caps = "") {
    const Harness harness(on_path("clscale " + properties), input.caps() + more_input_caps, output);
    Image result = harness.process(input);
    expect_path(harness.element());
    return result;
  }

  static void check(const std::string& properties, const Image& input, const std::string& output,
                    const ToneMapping& how, const std::string& metadata = "") {
    const Image result = converted(properties, input, output, metadata);
    EXPECT_TRUE(is_within(Limit::coarse, result, exact_scale(input, result.info, {.tone = how})))
        << properties << ' ' << input.caps() << metadata << " to " << output;
  }
};
INSTANTIATE_FOR_EVERY_PATH(Light);

TEST_P(Light, PqGreysBecomeTheirSdrCodes) {
  const std::array from{64, 195, 327, 397, 509, 573, 636, 723};
  const std::array to{16, 40, 79, 109, 179, 214, 231, 235};
  const Image greys(raw_caps("P010_10LE", 16, 2, "colorimetry=bt2100-pq"),
                    [&](int c, int x, int) { return c == 0 ? from.at(x / 2) : 512; });
  for (const char* asked :
       {"video/x-raw,format=NV12,colorimetry=bt709", "video/x-raw,format=NV12"}) {
    const Image result = converted("dither=none", greys, asked);
    EXPECT_THAT(result.caps(), HasSubstr("bt709"));
    for (int i = 0; i < 8; ++i) {
      EXPECT_EQ(result.components[0].at(2 * i, 0), to.at(i));
      EXPECT_EQ(result.components[1].at(i, 0), 128);
    }
  }
}

TEST_P(Light, TagsThatNameNoCurveLeaveItOpen) {
  const Image grey = flat(raw_caps("P010_10LE", 8, 8, "colorimetry=bt2100-pq"), {509, 512, 512});
  EXPECT_EQ(converted("dither=none", grey, "video/x-raw,format=NV12,colorimetry=2:3:0:0")
                .components[0]
                .at(3, 3),
            179);
}

TEST_P(Light, ToneMappingMatchesTheReference) {
  for (const std::string curve : {"colorimetry=bt2100-pq", "colorimetry=bt2100-hlg"}) {
    const Image noise = Image::noise(raw_caps("P010_10LE", 48, 32, curve));
    check("", noise, raw_caps("NV12", 30, 20), {});
    check("", noise, raw_caps("RGBx", 48, 32), {});
    check("source-peak=4000 sdr-white=100", noise,
          raw_caps("I420_10LE", 70, 40, "colorimetry=bt709"), {4000, 100});
    check("source-peak=150", noise, raw_caps("I420", 24, 16), {150, 203});
  }
}

TEST_P(Light, ThePeakComesFromTheCapsUnlessItIsAbsurd) {
  const Image noise = Image::noise(raw_caps("P010_10LE", 16, 16, "colorimetry=bt2100-pq"));
  const std::string sdr = "video/x-raw,format=NV12";
  const auto content = [](const char* peak) {
    return std::string(",content-light-level=(string)") + peak + ":0";
  };
  const auto display = [](const char* peak) {
    return std::string(
               ",mastering-display-info=(string)35400:14600:8500:39850:6550:2300:15635:16450:") +
           peak + ":1";
  };
  check("", noise, sdr, {600}, content("600") + display("40000000"));
  check("", noise, sdr, {4000}, content("0") + display("40000000"));
  check("source-peak=2000", noise, sdr, {2000}, content("600"));
  for (const auto& [metadata, peak, field] :
       {std::tuple(content("65535") + display("40000000"), 4000.0, "content-light-level"),
        {display("1000"), 1000.0, "mastering-display-info"},
        {content("600") + display("40000000"), 600.0, ""}}) {
    const Harness harness(on_path("clscale"), noise.caps() + metadata, sdr);
    const Image result = harness.process(noise);
    EXPECT_TRUE(is_within(Limit::coarse, result,
                          exact_scale(noise, result.info, {.tone = ToneMapping{peak}})));
    const std::string warning = harness.message(GST_MESSAGE_WARNING);
    EXPECT_EQ(warning.empty(), *field == '\0');
    EXPECT_THAT(warning, HasSubstr(field));
    EXPECT_THAT(StringPtr(gst_caps_to_string(harness.output_caps().get())).get(),
                testing::AllOf(Not(HasSubstr("content-light")), Not(HasSubstr("mastering"))));
  }
}

TEST_P(Light, RampsKeepTheirHueAndNeverDarken) {
  const std::vector<Rgb> colors{{1, 1, 1}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1},
                                {1, 1, 0}, {0, 1, 1}, {1, 0, 1}};
  // 1:1:14:7 and 1:1:15:7 are full-range RGB in PQ and in HLG.
  for (const std::string tags : {"colorimetry=1:1:14:7", "colorimetry=1:1:15:7"}) {
    const Image ramps(raw_caps("RGBA64_LE", 256, 7, tags), [&](int c, int x, int y) {
      return c == 3 ? 65535 : 257 * x * colors[y].at(c);
    });
    const Image result = converted("", ramps, raw_caps("RGBA64_LE", 256, 7, "colorimetry=1:1:5:1"));
    for (int y = 0; y < 7; ++y) {
      double last_luminance = 0;
      std::optional<double> hue;
      for (int x = 32; x < 256; ++x) {
        const auto light = [&](int c) {
          return std::pow(result.components[c].at(x, y) / 65535, 2.4);
        };
        const double luminance = 0.2126 * light(0) + 0.7152 * light(1) + 0.0722 * light(2);
        ASSERT_GE(luminance, std::exchange(last_luminance, luminance) - 1e-4) << x << ',' << y;
        const double angle = std::atan2(light(0) - luminance, light(2) - luminance);
        if (y == 0) continue;
        ASSERT_NEAR(angle, hue.value_or(angle), 0.01) << x << ',' << y;
        hue = hue.value_or(angle);
      }
      EXPECT_GT(last_luminance, 0.05);
    }
  }
}

TEST_P(Light, DitherHidesTheStepsOfARamp) {
  const Image ramp(raw_caps("P010_10LE", 256, 8, "colorimetry=bt2100-pq"),
                   [](int c, int x, int) { return c == 0 ? 620 + x / 8 : 512; });
  const Image result = converted("", ramp, "video/x-raw,format=NV12");
  const Image exact = exact_scale(ramp, result.info, {.tone = ToneMapping{}});
  for (int left = 0; left < 256; left += 8) {
    double sum = 0;
    for (int i = 0; i < 64; ++i) sum += result.components[0].at(left + i % 8, i / 8);
    EXPECT_NEAR(sum / 64, exact.components[0].at(left, 0), 0.05) << left;
  }
}

TEST_P(Light, HdrIsKeptOrRefusedWithoutToneMapping) {
  const Image hdr = Image::noise(raw_caps("P010_10LE", 16, 16, "colorimetry=bt2100-hlg"));
  EXPECT_THAT(converted("tone-map=false", hdr, "video/x-raw,format=NV12").caps(),
              HasSubstr("bt2100-hlg"));
  const Image sdr = Image::noise(raw_caps("NV12", 16, 16));
  for (const auto& [element, input, output, advice] :
       {std::tuple("clscale tone-map=false", &hdr, "bt709", "tone-map is false"),
        {"clscale gamma-mode=none", &sdr, "bt2100-pq", "only goes from HDR to SDR"},
        {"clscale", &hdr, "bt2100-pq", "only goes from HDR to SDR"}}) {
    const Harness harness(on_path(element), input->caps(),
                          std::string("video/x-raw,colorimetry=") + output);
    EXPECT_FALSE(harness.push_and_pull(input->to_buffer()));
    EXPECT_THAT(harness.message(GST_MESSAGE_ERROR), HasSubstr(advice));
  }
}

TEST_P(Light, ToneMappingFollowsItsPropertiesAndScalesInLight) {
  const Image grey = flat(raw_caps("P010_10LE", 16, 16, "colorimetry=bt2100-pq"), {560, 490, 540});
  const Harness harness(on_path("clscale gamma-decode=true"), grey.caps(), raw_caps("NV12", 8, 8));
  for (const double white : {203.0, 400.0}) {
    harness.set("sdr-white", std::to_string(white));
    const Image result = harness.process(grey);
    EXPECT_TRUE(is_within(Limit::coarse, result,
                          exact_scale(grey, result.info, {.tone = ToneMapping{1000, white}})));
  }
  expect_path(harness.element());
}

TEST_P(Light, AScreenCaptureKeepsItsCodes) {
  for (const auto& [code, labelled, remapped] : {std::tuple(32, 43, 30), {128, 126, 115}}) {
    const Image screen = flat(raw_caps("BGRx", 8, 8), {code, code, code});
    const auto luma = [&](const char* properties) {
      return converted(properties, screen, raw_caps("NV12", 8, 8, "colorimetry=bt709"))
          .components[0]
          .at(3, 3);
    };
    EXPECT_EQ(luma(""), labelled);
    EXPECT_EQ(luma("gamma-mode=none"), labelled);
    EXPECT_EQ(luma("gamma-mode=remap"), remapped);
  }
}

TEST_P(Light, NearGamutsCountAsOneUnlessAsked) {
  const Image input = Image::noise(raw_caps("I420", 16, 16, "colorimetry=bt601"));
  const std::string rgb = raw_caps("RGB", 16, 16, "colorimetry=sRGB");
  const Image matrix_alone = exact_scale(input, info_for(rgb));
  EXPECT_TRUE(is_within(Limit::filtered, converted("", input, rgb), matrix_alone));
  for (const char* mode : {"primaries-mode=fast", "primaries-mode=merge-only"})
    EXPECT_FALSE(is_within(Limit::coarse, converted(mode, input, rgb), matrix_alone));
  const Image wide = Image::noise(raw_caps("I420", 16, 16, "colorimetry=bt2020"));
  EXPECT_TRUE(is_within(Limit::filtered, converted("primaries-mode=none", wide, rgb),
                        exact_scale(wide, info_for(rgb))));
}

TEST_P(Light, EachKnownPartOfAColorimetryCounts) {
  const std::string caps = raw_caps("I420", 16, 16, "colorimetry=1:0:0:0");
  const Image grey = flat(raw_caps("I420", 16, 16), {20, 128, 128});
  const Harness to_rgb(on_path("clscale"), caps, "video/x-raw,format=RGB");
  EXPECT_EQ(to_rgb.process(grey).components[1].at(3, 3), 20);
  const Harness smaller(on_path("clscale"), caps, "video/x-raw,width=8,height=8");
  const Image result = smaller.process(grey);
  EXPECT_EQ(result.components[0].at(3, 3), 20);
  EXPECT_EQ(result.info.colorimetry.range, GST_VIDEO_COLOR_RANGE_0_255);
  expect_path(smaller.element());
}

TEST_P(Light, FlatPatchesAreVideoconvertscales) {
  // Its matrices have 8-bit terms, and it truncates.
  constexpr int its_error = 5;
  struct Pair {
    const char *from, *from_tags, *to, *to_tags;
    std::string modes;
  };
  for (const Pair& pair : std::vector<Pair>{
           {"BGRx", "sRGB", "NV12", "bt709"},
           {"BGRx", "sRGB", "I420", "bt601"},
           {"RGB", "sRGB", "I420", "1:4:0:0"},
           {"I420", "bt601", "RGB", "sRGB"},
           {"NV12", "bt709", "BGRx", "sRGB"},
           {"I420", "1:4:0:0", "RGB", "sRGB"},
           {"I420", "bt601", "I420", "bt709"},
           {"I420", "bt709", "NV12", "bt601"},
           {"I420", "bt709", "I420", "1:4:0:0"},
           {"I420_10LE", "bt709", "I420", "bt709"},
           {"NV12", "bt2020", "RGB", "sRGB", "primaries-mode=none"},
           {"BGRx", "sRGB", "NV12", "bt709", "gamma-mode=remap"},
           {"RGB", "sRGB", "RGB", "1:1:5:7", "gamma-mode=remap primaries-mode=fast"}}) {
    for (const uint32_t color : {0xff202020, 0xff808080, 0xffc04030, 0xff30b060, 0xff4050d0}) {
      const std::string from =
          raw_caps(pair.from, 16, 16, std::string("colorimetry=") + pair.from_tags);
      const std::string to = raw_caps(pair.to, 16, 16, std::string("colorimetry=") + pair.to_tags);
      Image patch = exact_fill(info_for(from), color);
      for (Samples& samples : patch.components)
        std::ranges::fill(samples.values, std::round(samples.values[0]));
      const Image theirs =
          Harness("videoconvertscale dither=none " + pair.modes, from, to).process(patch);
      const Image ours = converted("dither=none " + pair.modes, patch, to);
      for (int c = 0; c < 3; ++c) {
        EXPECT_NEAR(ours.components[c].at(3, 3), theirs.components[c].at(3, 3), its_error)
            << from << " to " << to << ' ' << pair.modes << ' ' << std::hex << color;
      }
    }
  }
}

}  // namespace
}  // namespace clvideo::test
