// Every format through both filters, and conversions between them.
#include <algorithm>
#include <numeric>

#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

std::vector<std::string> formats_of(const char* element, bool on_device) {
  const ObjectPtr<GstElement> made(gst_element_factory_make(element, nullptr));
  const CapsPtr caps(gst_pad_template_get_caps(
      gst_element_get_pad_template(made.get(), on_device ? "src" : "sink")));
  const GValue* list = gst_structure_get_value(gst_caps_get_structure(caps.get(), 0), "format");
  std::vector<std::string> names;
  names.reserve(gst_value_list_get_size(list));
  for (guint i = 0; i < gst_value_list_get_size(list); ++i)
    names.emplace_back(g_value_get_string(gst_value_list_get_value(list, i)));
  return names;
}

class Formats : public OnEveryPath {
 protected:
  static Image converted(const Image& input, const std::string& output,
                         const std::string& properties = "") {
    const Harness harness(on_path("clscale " + properties), input.caps(), output);
    Image result = harness.process(input);
    expect_path(harness.element());
    return result;
  }

  static void check(const std::string& input, const std::string& output, Limit limit) {
    SCOPED_TRACE(input + " to " + output);
    const Image source = Image::noise(input);
    const Image result = converted(source, output, "dither=none");
    EXPECT_TRUE(is_within(limit, result, exact_scale(source, result.info)));
  }
};
INSTANTIATE_FOR_EVERY_PATH(Formats);

TEST_P(Formats, EveryFormatOfVideoscaleIsScaledAndBlurred) {
  const std::vector<std::string> native = formats_of("clupload", true);
  for (const std::string& format : formats_of("videoscale", false)) {
    if (format == "RGB8P") continue;  // see the next test
    SCOPED_TRACE(format);
    const bool is_native = std::ranges::count(native, format) > 0;
    const bool stays_off_the_host = is_native || format == "v210";
    // GStreamer's line functions for some packed formats mishandle a last, incomplete group.
    const int odd =
        is_native && !format.starts_with("Y2") && format != "NV61" && format != "VYUY" ? 1 : 0;
    const Image input = Image::noise(raw_caps(format, 48 + odd, 36 + odd));
    const Harness scale(on_path("clscale"), input.caps(), raw_caps(format, 96 + odd, 20 + odd));
    const Image scaled =
        scale.process(stays_off_the_host ? scale.pooled(input) : input.to_buffer());
    EXPECT_TRUE(is_within(Limit::filtered, scaled, exact_scale(input, scaled.info)));
    EXPECT_EQ(count_of(scale.element(), "host-copies"), stays_off_the_host ? 0 : 1);
    expect_path(scale.element());

    const Harness blur(on_path("clblur sigma=1.5"), input.caps());
    EXPECT_TRUE(is_within(Limit::filtered, blur.process(input), exact_blur(input, {.sigma = 1.5})));
    expect_path(blur.element());
  }
}

TEST_P(Formats, APaletteIsReadAndWritten) {
  const Image painted(raw_caps("RGBA", 24, 8),
                      [](int c, int x, int) { return c == 3 || (c == 0) == (x < 12) ? 255 : 0; });
  const std::string indexed = raw_caps("RGB8P", 12, 16);
  const Harness there(on_path("clscale method=nearest-neighbour"), painted.caps(), indexed);
  const Harness back(on_path("clscale method=nearest-neighbour"), indexed, raw_caps("RGBA", 24, 8));
  EXPECT_TRUE(
      is_within(Limit::exact, back.process(there.push_and_pull(painted.to_buffer())), painted));
  expect_path(there.element());
}

TEST_P(Formats, RepackingKeepsEveryCode) {
  for (const auto& [from, to] : {std::pair("I420", "NV12"),
                                 {"NV12", "YV12"},
                                 {"RGBA", "ABGR"},
                                 {"RGB", "BGRx"},
                                 {"BGRx", "RGBP"},
                                 {"YUY2", "Y42B"},
                                 {"I420_10LE", "P010_10LE"},
                                 {"GRAY8", "RGBx"},
                                 {"I420", "I420_10LE"}}) {
    check(raw_caps(from, 38, 22), raw_caps(to, 38, 22), Limit::exact);
  }
}

TEST_P(Formats, ConvertsWhileScaling) {
  for (const auto& [from, to] : {std::pair("NV12", "RGB"),
                                 {"I420", "RGBA"},
                                 {"RGBx", "NV12"},
                                 {"P010_10LE", "RGBA64_LE"},
                                 {"RGBA", "A420"},
                                 {"GBRA", "AYUV"},
                                 {"RGBx", "GRAY8"},
                                 {"NV12", "GRAY8"},
                                 {"GRAY8", "I420"},
                                 {"UYVY", "NV12"},
                                 {"v210", "RGB16"}}) {
    check(raw_caps(from, 48, 31), raw_caps(to, 70, 19), Limit::coarse);
  }
}

TEST_P(Formats, ConvertsMatrixRangeAndSiting) {
  // range:matrix:transfer:primaries, with matrices 709, 601 and 2020
  const std::array colorimetries{"2:3:5:1", "2:4:5:1", "2:6:5:1", "1:3:5:1", "1:4:5:1"};
  for (const std::string from : colorimetries) {
    check(raw_caps("NV12", 40, 24, "colorimetry=" + from), raw_caps("RGB", 40, 24), Limit::coarse);
    check(raw_caps("RGBx", 40, 24, "colorimetry=1:1:5:1"),
          raw_caps("NV12", 40, 24, "colorimetry=" + from), Limit::coarse);
    for (const std::string to : colorimetries) {
      check(raw_caps("NV12", 40, 24, "chroma-site=mpeg2,colorimetry=" + from),
            raw_caps("NV12", 40, 24, "chroma-site=jpeg,colorimetry=" + to), Limit::coarse);
    }
  }
  check(raw_caps("I420", 40, 24, "chroma-site=cosited"), raw_caps("Y444", 40, 24), Limit::filtered);
  check(raw_caps("Y444", 40, 24), raw_caps("I420", 40, 24, "chroma-site=mpeg2"), Limit::filtered);
}

TEST_P(Formats, DitherActsOnlyWhereDepthIsReduced) {
  const Image between(raw_caps("I420_10LE", 32, 32), [](int, int, int) { return 401; });
  const auto mean = [](const Image& image) {
    return std::accumulate(image.components[0].values.begin(), image.components[0].values.end(),
                           0.0) /
           1024;
  };
  for (const std::string method : {"bayer", "floyd-steinberg"}) {
    const Image dithered = converted(between, raw_caps("I420", 32, 32), "dither=" + method);
    EXPECT_DOUBLE_EQ(mean(dithered), 100.25);
    EXPECT_TRUE(is_within(Limit::filtered, dithered, exact_scale(between, dithered.info)));
  }
  EXPECT_DOUBLE_EQ(mean(converted(between, raw_caps("I420", 32, 32), "dither=none")), 100);
  const Image noise = Image::noise(raw_caps("I420", 50, 50));
  EXPECT_EQ(converted(noise, raw_caps("I420", 32, 32)).components,
            converted(noise, raw_caps("I420", 32, 32), "dither=none").components);
}

TEST_P(Formats, PrimariesAndCurvesAreConvertedNotRelabelled) {
  // BT.709 red in BT.2020, from Recommendation BT.2087; and mid-gray from one curve to the other.
  const Image red(raw_caps("RGBx", 8, 8, "colorimetry=1:1:5:1"),
                  [](int c, int, int) { return c == 0 ? 255 : 0; });
  const Image wide = converted(red, raw_caps("RGBx", 8, 8, "colorimetry=1:1:5:7"));
  const std::array linear{0.6274, 0.0691, 0.0164};
  for (int c = 0; c < 3; ++c) {
    EXPECT_NEAR(wide.components[c].at(3, 3),
                255 * light_to_sdr(GST_VIDEO_TRANSFER_BT709, linear.at(c)), 1);
  }
  const Image gray(red.caps(), [](int, int, int) { return 128; });
  EXPECT_EQ(converted(gray, raw_caps("RGBx", 4, 4, "colorimetry=sRGB"), "gamma-mode=remap")
                .components[1]
                .at(1, 1),
            140);
}

TEST_P(Formats, AlphaWeighsSubsampledColourToo) {
  for (const char* format : {"A420", "AV12"}) {
    // Opaque white beside transparent, and far from gray.
    const Image edge(raw_caps(format, 32, 8), [](int c, int x, int) {
      const bool opaque = x < (c == 1 || c == 2 ? 8 : 16);
      return opaque ? std::array{235, 128, 128, 255}.at(c) : 0;
    });
    const Harness blur(on_path("clblur sigma=2"), edge.caps());
    for (const Image& result : {converted(edge, raw_caps(format, 76, 8)), blur.process(edge)}) {
      for (int x = 0; x < result.info.width; ++x) {
        if (result.components[3].at(x, 4) == 0) continue;
        EXPECT_EQ(result.components[0].at(x, 4), 235) << format << ' ' << x;
        EXPECT_EQ(result.components[1].at(x / 2, 2), 128) << format << ' ' << x;
      }
    }
    check(raw_caps(format, 48, 32), raw_caps("RGBA", 30, 20), Limit::coarse);
  }
}

}  // namespace
}  // namespace clvideo::test
