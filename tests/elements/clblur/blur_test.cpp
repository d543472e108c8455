// clblur over whole frames.
#include <gst/controller/controller.h>

#include "support/accuracy.hpp"
#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

class Blur : public OnEveryPath {
 protected:
  static Image blurred(const Image& input, const Blurring& how) {
    const Harness harness(
        on_path("clblur method=" + how.method + " sigma=" + std::to_string(how.sigma) +
                " premultiply=" + (how.premultiply ? "true" : "false")),
        input.caps());
    Image result = harness.process(input);
    expect_path(harness.element());
    return result;
  }

  static void check(const Image& input, const Blurring& how) {
    EXPECT_TRUE(
        is_within(how.sigma > 4 && how.method == "gaussian" ? Limit::coarse : Limit::filtered,
                  blurred(input, how), exact_blur(input, how)))
        << how.method << " " << how.sigma << " " << input.caps();
  }
};
INSTANTIATE_FOR_EVERY_PATH(Blur);

TEST_P(Blur, TheWholeRangeOfSigma) {
  for (const char* format : {"NV12", "RGBA", "GRAY16_LE", "Y42B"}) {
    const Image noise = Image::noise(raw_caps(format, 150, 67));
    for (const double sigma :
         {-20.0, -3.0, -0.5, 0.1, 0.5, 1.2, 2.0, 4.0, 4.01, 6.0, 8.0, 17.0, 64.0, 65.0, 256.0}) {
      check(noise, {.sigma = sigma});
    }
  }
}

// Noise averages out under a wide blur. Edges, and stripes at the coarse grid's pitch, do not.
TEST_P(Blur, WideBlursOfTheHardestPictures) {
  for (const double sigma : {4.1, 7.9, 8.0, 16.0, 31.0, 64.0, 65.0, 128.0, 256.0}) {
    for (const int period : {2, 4, 8, 9, 32, 64, 333}) {
      const auto blocks = [&](int, int x, int y) { return (2 * x / period + y / 21) % 2 * 255; };
      const Image input(raw_caps("GRAY8", 701, 40), blocks);
      check(input, {.sigma = sigma});
    }
  }
}

TEST_P(Blur, BoxAndPixelate) {
  for (const char* format : {"NV12", "RGBA"}) {
    const Image noise = Image::noise(raw_caps(format, 301, 45));
    for (const double sigma : {0.6, 2.5, 8.0, 40.0, 256.0}) {
      check(noise, {.sigma = sigma, .method = "box"});
      check(noise, {.sigma = sigma, .method = "pixelate"});
    }
  }
}

TEST_P(Blur, ABoxOverSeveralTilesAndAFarOpaqueEdge) {
  check(Image::noise(raw_caps("GRAY16_LE", 4100, 70)), {.sigma = 20, .method = "pixelate"});
  check(Image::noise(raw_caps("GRAY16_LE", 4100, 3)), {.sigma = 200, .method = "box"});
  const Image edge(raw_caps("RGBA", 1200, 8), [](int c, int x, int) {
    return x < 100 ? 255 : std::array{100, 150, 200, 0}.at(c);
  });
  const Image result = blurred(edge, {.sigma = 40, .method = "box"});
  for (int x = 171; x < 1200; ++x) ASSERT_EQ(result.components[1].at(x, 4), 150) << x;
}

TEST_P(Blur, FlatAndTinyFramesStayExactlyFlat) {
  for (const auto& [format, value] :
       {std::pair("NV12", 128), {"RGBA", 128}, {"GRAY16_LE", 65001}}) {
    for (const int side : {1, 4, 211}) {
      const Image flat(raw_caps(format, side, side),
                       [value = value](int, int, int) { return value; });
      for (const double sigma : {-20.0, 0.7, 4.0, 9.0, 256.0}) {
        for (const char* method : {"gaussian", "box", "pixelate"}) {
          EXPECT_EQ(blurred(flat, {.sigma = sigma, .method = method}).components, flat.components)
              << format << " " << side << " " << sigma << " " << method;
        }
      }
    }
  }
}

TEST_P(Blur, TransparentPixelsLeaveNoFringe) {
  for (const char* format : {"RGBA", "GBRA"}) {
    const Image edge(raw_caps(format, 90, 8), [](int, int x, int) { return x < 40 ? 255 : 0; });
    for (const double sigma : {2.0, 9.0}) {
      const Image result = blurred(edge, {.sigma = sigma});
      for (int x = 0; x < 90; ++x) {
        EXPECT_TRUE(result.components[3].at(x, 4) == 0 || result.components[1].at(x, 4) == 255)
            << format << " " << x;
      }
    }
  }
  check(Image::noise(raw_caps("RGBA", 40, 40)), {.premultiply = false});
}

TEST_P(Blur, SigmaIsAnimatedThroughZeroWithoutBuilds) {
  const Image input = Image::noise(raw_caps("NV12", 64, 40));
  const Harness harness(on_path("clblur sigma=0"), input.caps());
  const uint64_t built = count_of(harness.element(), "programs-built");

  const ObjectPtr<GstControlSource> ramp(gst_interpolation_control_source_new());
  g_object_set(ramp.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 0, 0);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 256 * GST_SECOND,
                                     256);
  gst_object_add_control_binding(
      GST_OBJECT(harness.element()),
      gst_direct_control_binding_new_absolute(GST_OBJECT(harness.element()), "sigma", ramp.get()));
  for (const int second : {0, 1, 3, 0, 5, 12, 40, 200}) {
    BufferPtr buffer = input.to_buffer();
    GST_BUFFER_PTS(buffer.get()) = second * GST_SECOND;
    EXPECT_TRUE(is_within(second > 4 ? Limit::coarse : Limit::filtered,
                          harness.process(std::move(buffer)),
                          second == 0 ? input : exact_blur(input, {.sigma = 1.0 * second})))
        << second;
  }
  EXPECT_EQ(count_of(harness.element(), "programs-built"), built);
  expect_path(harness.element());
}

}  // namespace
}  // namespace clvideo::test
