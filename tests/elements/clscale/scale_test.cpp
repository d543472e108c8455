// clscale's pixels: methods, sizes and geometry.
#include <random>

#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class Scale : public OnEveryPath {
 protected:
  static Image scaled(const std::string& properties, const Image& input,
                      const std::string& output) {
    const Harness harness(on_path("clscale " + properties), input.caps(), output);
    Image result = harness.process(input);
    expect_path(harness.element());
    return result;
  }

  static void check(const std::string& properties, const Image& input, const std::string& output,
                    const Scaling& scaling = {}, Limit limit = Limit::filtered) {
    SCOPED_TRACE(properties + " " + input.caps() + " to " + output);
    const Image result = scaled(properties, input, output);
    const bool few_taps = !scaling.antialias || (input.info.width <= 2 * result.info.width &&
                                                 input.info.height <= 2 * result.info.height);
    const bool sampler_may_blend = std::string(GetParam()) == "image" && input.max_code(0) == 255 &&
                                   scaling.method.starts_with("bilinear") &&
                                   !scaling.linear_light && !scaling.crop && few_taps;
    EXPECT_TRUE(is_within(sampler_may_blend ? Limit::sampler : limit, result,
                          exact_scale(input, result.info, scaling)));
  }

  static std::string square(const char* format, int width, int height) {
    return raw_caps(format, width, height, "pixel-aspect-ratio=1/1");
  }
};
INSTANTIATE_FOR_EVERY_PATH(Scale);

TEST_P(Scale, EveryMethodShrinksAndEnlarges) {
  for (const char* method : {"nearest-neighbour", "bilinear", "4-tap", "lanczos", "bilinear2",
                             "sinc", "hermite", "spline", "catrom", "mitchell", "area"}) {
    for (const char* format : {"NV12", "P010_10LE", "GRAY16_LE", "RGBx"}) {
      const Image input = Image::noise(raw_caps(format, 70, 46));
      for (const auto& [width, height] : {std::pair(35, 23), {27, 31}, {161, 92}, {70, 17}}) {
        check(std::string("method=") + method, input, raw_caps(format, width, height),
              {.method = method});
      }
    }
  }
}

// A cropped picture's tables are made on the device.
TEST_P(Scale, EveryMethodOnACrop) {
  const Image input = Image::noise(raw_caps("GRAY16_LE", 75, 50));
  for (const char* method : {"nearest-neighbour", "bilinear", "4-tap", "lanczos", "sinc", "hermite",
                             "spline", "catrom", "mitchell", "area"}) {
    for (const std::string direction : {"identity", "180"}) {
      for (const auto& [width, height] : {std::pair(35, 23), {27, 1}, {210, 92}, {70, 17}}) {
        check("add-borders=false crop-left=5 crop-bottom=4 envelope=2.5 video-direction=" +
                  direction + " method=" + method,
              input, raw_caps("GRAY16_LE", width, height),
              {.method = method,
               .envelope = 2.5,
               .crop = Area{5, 0, 70, 46},
               .direction = direction});
      }
    }
  }
  check("add-borders=false crop-left=1", Image::noise(raw_caps("GRAY16_LE", 16000, 2)),
        raw_caps("GRAY16_LE", 32767, 3), {.crop = Area{1, 0, 15999, 2}});
}

TEST_P(Scale, FilterSettingsAct) {
  const Image input = Image::noise(raw_caps("GRAY8", 90, 60));
  const std::string small = raw_caps("GRAY8", 37, 25);
  check("antialias=false", input, small, {.antialias = false});
  check("method=catrom antialias=false", input, small, {.method = "catrom", .antialias = false});
  check("method=lanczos envelope=3", input, small, {.method = "lanczos", .envelope = 3});
  check("method=sinc envelope=4.5", input, small, {.method = "sinc", .envelope = 4.5});
  check("method=lanczos sharpen=0.3 sharpness=0.7", input, small,
        {.method = "lanczos", .sharpness = 0.7, .sharpen = 0.3});
  check("sharpness=1.5 n-threads=7", input, raw_caps("GRAY8", 200, 99), {.sharpness = 1.5});
}

TEST_P(Scale, APropertyActsOnTheNextFrame) {
  const Image input = Image::noise(raw_caps("GRAY8", 64, 48));
  const Harness harness(on_path("clscale"), input.caps(), raw_caps("GRAY8", 24, 18));
  for (const char* method : {"bilinear", "mitchell", "nearest-neighbour"}) {
    harness.set("method", method);
    const Image result = harness.process(input);
    EXPECT_TRUE(
        is_within(Limit::filtered, result, exact_scale(input, result.info, {.method = method})));
  }
  expect_path(harness.element());
}

TEST_P(Scale, SamplesAreCentred) {
  const Image ramp(raw_caps("GRAY8", 4, 1), [](int, int x, int) { return 64 * x; });
  EXPECT_EQ(scaled("", ramp, raw_caps("GRAY8", 8, 1)).components[0].values,
            (std::vector<double>{0, 16, 48, 80, 112, 144, 176, 192}));
}

TEST_P(Scale, ShrinkingDoesNotAlias) {
  const Image stripes(raw_caps("GRAY8", 1920, 2),
                      [](int, int x, int) { return x % 4 == 0 ? 255 : 0; });
  const Image result = scaled("", stripes, raw_caps("GRAY8", 480, 2));
  for (int x = 1; x < 479; ++x) ASSERT_EQ(result.components[0].at(x, 1), 64) << x;
}

TEST_P(Scale, FlatFramesStayExactlyFlat) {
  for (const char* method : {"bilinear", "lanczos"}) {
    for (const auto& [format, value] :
         {std::pair("I420", 201), {"RGBA", 3}, {"GRAY16_LE", 65533}, {"P010_10LE", 1022}}) {
      const auto flat = [value = value](int, int, int) { return value; };
      for (const auto& [width, height] : {std::pair(161, 121), {1, 1}, {700, 3}}) {
        const Image result =
            scaled(std::string("method=") + method, Image(raw_caps(format, 321, 241), flat),
                   raw_caps(format, width, height));
        EXPECT_EQ(result.components, Image(result.caps(), flat).components)
            << format << " " << width;
      }
    }
  }
  const auto flat = [](int, int, int) { return 54321; };
  EXPECT_EQ(scaled("", Image(raw_caps("GRAY16_LE", 16000, 3), flat), raw_caps("GRAY16_LE", 1, 1))
                .components[0]
                .at(0, 0),
            54321);
}

TEST_P(Scale, ChromaKeepsItsSiting) {
  for (const auto& [site, offset] : {std::pair("mpeg2", 2), {"jpeg", 4}}) {
    const Image ramp(raw_caps("I420", 64, 8, std::string("chroma-site=") + site),
                     [](int c, int x, int) { return c == 1 ? 8 * x : 128; });
    const Image result = scaled("", ramp, raw_caps("I420", 32, 8));
    for (int j = 1; j < 15; ++j) EXPECT_EQ(result.components[1].at(j, 1), 16 * j + offset) << site;
  }
}

TEST_P(Scale, TransparentPixelsLeaveNoFringe) {
  const Image edge(raw_caps("RGBA", 32, 8), [](int, int x, int) { return x < 15 ? 255 : 0; });
  const Image result = scaled("", edge, raw_caps("RGBA", 75, 8));
  for (int x = 0; x < 75; ++x) {
    EXPECT_TRUE(result.components[3].at(x, 4) == 0 || result.components[0].at(x, 4) == 255) << x;
  }
  check("premultiply=false", Image::noise(edge.caps()), raw_caps("RGBA", 75, 13),
        {.premultiply = false});
}

TEST_P(Scale, ExtremeRatios) {
  for (const char* format : {"NV12", "GRAY16_LE"}) {
    check("", Image::noise(raw_caps(format, 1920, 1080)), raw_caps(format, 2, 2));
    check("", Image::noise(raw_caps(format, 2, 2)), raw_caps(format, 1920, 1080));
  }
  check("", Image::noise(raw_caps("RGBA", 3000, 3)), raw_caps("RGBA", 2, 900));
  check("add-borders=false video-direction=90r", Image::noise(raw_caps("NV12", 3000, 4)),
        raw_caps("NV12", 900, 200), {.direction = "90r"});
  check("method=lanczos", Image::noise(raw_caps("RGBx", 9000, 5)), raw_caps("RGBx", 7, 9),
        {.method = "lanczos"});
}

TEST_P(Scale, SeededRandomSizes) {
  std::mt19937 random(2);
  const auto side = [&] { return static_cast<int>(1 + random() % (random() % 3 == 0 ? 6 : 400)); };
  for (int round = 0; round < 60; ++round) {
    const char* format = std::array{"NV12", "I420", "RGBA", "P010_10LE"}.at(round % 4);
    const char* method = std::array{"bilinear", "catrom", "bilinear"}.at(round % 3);
    const int width = side();
    const int height = side();
    const int new_width = width + side() % 2 * side() + 1;
    const bool grows = round % 8 < 4;
    check(std::string("method=") + method,
          Image::noise(raw_caps(format, grows ? width : new_width, height), round),
          raw_caps(format, grows ? new_width : width, side()), {.method = method});
  }
}

// A CPU has a fast path for factors up to 4 and rows from 64 samples on. It cuts long rows up.
TEST_P(Scale, WholeFactors) {
  for (const int factor : {2, 3, 4, 5}) {
    for (const char* format : {"NV12", "I420", "P010_10LE", "RGBA", "BGRx"}) {
      for (const int width : {18, 66, 134, 1100}) {
        const Image input =
            Image::noise(raw_caps(format, factor * width, width == 134 ? 44 : 12), width);
        check("", input, raw_caps(format, width, input.info.height / 2));
        if (width != 134) continue;
        check("method=area", input, raw_caps(format, width, 10), {.method = "area"});
        check("antialias=false", input, raw_caps(format, width, 18), {.antialias = false});
        check("video-direction=vert", input, raw_caps(format, width, 22), {.direction = "vert"});
      }
    }
    const Image input = Image::noise(square("NV12", factor * 134, factor * 18));
    check("", input, square("NV12", 146, 18), {.picture = Area{6, 0, 134, 18}});
    check("", input, square("P010_10LE", 134, 18));
    check("", Image::noise(square("RGBA", factor * 134, factor * 18)), square("ABGR", 134, 18));
  }
}

TEST_P(Scale, WholeFactorsBetweenOtherStages) {
  const Image input = Image::noise(square("NV12", 4 * 134, 4 * 18));
  check("", input, square("RGBx", 134, 18));
  check("gamma-decode=true", input, square("NV12", 134, 18), {.linear_light = true});

  // The dither's pattern depends on nothing but the output's position.
  const auto dithered = [](int width) {
    const Image between(raw_caps("P010_10LE", width, 32), [](int, int, int) { return 401; });
    return scaled("", between, raw_caps("NV12", 134, 16)).components;
  };
  EXPECT_EQ(dithered(268), dithered(200));
}

TEST_P(Scale, BordersKeepTheAspectRatio) {
  const Image wide = Image::noise(square("NV12", 96, 54));
  check("", wide, square("NV12", 64, 64), {.picture = Area{0, 14, 64, 36}});
  check("border-color=0xff20c040", wide, square("NV12", 100, 36),
        {.picture = Area{18, 0, 64, 36}, .border = 0xff20c040});
  check("border-color=0x80ff0000", Image::noise(square("RGBA", 40, 40)), square("RGBA", 31, 20),
        {.picture = Area{5, 0, 20, 20}, .border = 0x80ff0000});
  check("add-borders=false", wide, square("NV12", 64, 64));
  check("border-fill=crop", wide, square("NV12", 36, 36), {.picture = Area{-14, 0, 64, 36}});
}

TEST_P(Scale, BordersAreBlackInEveryRange) {
  const Image deep =
      scaled("", Image::noise(square("P010_10LE", 64, 16)), square("P010_10LE", 32, 32));
  EXPECT_EQ(deep.components[0].at(0, 0), 64);
  EXPECT_EQ(deep.components[1].at(0, 0), 512);
  const Image full = scaled("", Image::noise(square("NV12", 64, 16) + ",colorimetry=1:4:0:0"),
                            square("NV12", 32, 32));
  EXPECT_EQ(full.components[0].at(0, 0), 0);
  EXPECT_EQ(full.components[2].at(0, 0), 128);
}

TEST_P(Scale, BordersCanBeThePictureBlurred) {
  for (const char* format : {"NV12", "RGBx"}) {
    for (const double sigma : {0.0, 2.0, 12.0, 70.0}) {
      const Image input = Image::noise(square(format, 36, 64));
      const Image result = scaled("border-fill=blur border-sigma=" + std::to_string(sigma), input,
                                  square(format, 144, 64));
      Image behind = exact_scale(input, result.info, {.picture = Area{0, -96, 144, 256}});
      if (sigma > 0) behind = exact_blur(behind, {.sigma = sigma});
      const Area picture{54, 0, 36, 64};
      EXPECT_TRUE(is_within(
          Limit::coarse, result,
          pasted(behind, exact_scale(input, result.info, {.picture = picture}), picture)));
    }
  }
}

TEST_P(Scale, CropsFlipsAndTurnsInOnePass) {
  for (const std::string direction :
       {"identity", "90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll"}) {
    const bool turns = direction.starts_with("90") || direction.starts_with("u");
    for (const char* format : {"NV12", "RGBx"}) {
      check("crop-left=7 crop-right=13 crop-top=3 crop-bottom=17 video-direction=" + direction,
            Image::noise(square(format, 80, 50) + ",chroma-site=mpeg2"), square(format, 40, 40),
            {.crop = Area{7, 3, 60, 30},
             .picture = turns ? Area{10, 0, 20, 40} : Area{0, 10, 40, 20},
             .direction = direction});
    }
  }
}

TEST_P(Scale, TurnsAsVideoflipDoes) {
  for (const std::string direction : {"90r", "180", "90l", "horiz", "vert", "ul-lr", "ur-ll"}) {
    const Pipeline pipeline("videotestsrc num-buffers=1 pattern=snow ! " +
                            raw_caps("GRAY8", 23, 14) +
                            " ! tee name=t ! queue ! videoflip video-direction=" + direction +
                            " ! appsink name=theirs t. ! queue ! " +
                            on_path("clscale name=e method=spline video-direction=" + direction) +
                            " ! appsink name=ours");
    EXPECT_EQ(pipeline.frames("ours").at(0).components, pipeline.frames("theirs").at(0).components)
        << direction;
    expect_path(pipeline["e"]);
  }
}

TEST_P(Scale, ACropMetaIsCroppingFirst) {
  const Image input = Image::noise(raw_caps("I420", 720, 576));
  // Decoders put the cropped size in the caps, and others the whole size.
  for (const std::string& caps : {input.caps(), raw_caps("I420", 688, 480)}) {
    const Harness harness(on_path("clscale add-borders=false"), caps, raw_caps("I420", 344, 200));
    BufferPtr buffer = input.to_buffer();
    gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_I420, 720,
                              576);
    GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
    std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(16, 48, 688, 480);
    const Image result = harness.process(std::move(buffer));
    const Image cropped(raw_caps("I420", 688, 480), [&](int c, int x, int y) {
      return input.components[c].at(x + (c == 0 ? 16 : 8), y + (c == 0 ? 48 : 24));
    });
    EXPECT_TRUE(is_within(Limit::filtered, result, exact_scale(cropped, result.info)));
    expect_path(harness.element());
  }
}

TEST_P(Scale, ScalesInLinearLight) {
  const Image checks(raw_caps("RGBx", 16, 16), [](int, int x, int y) { return (x + y) % 2 * 255; });
  EXPECT_EQ(scaled("gamma-decode=true", checks, raw_caps("RGBx", 8, 8)).components[1].at(4, 4),
            188);
  for (const char* format : {"RGBx", "RGBA", "NV12"}) {
    const std::string_view name = format;
    check("gamma-decode=true", Image::noise(raw_caps(format, 60, 40)), raw_caps(format, 25, 51),
          {.linear_light = true}, name == "NV12" ? Limit::coarse : Limit::filtered);
  }
}

}  // namespace
}  // namespace clvideo::test
