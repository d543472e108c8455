// Mesa's driver on llvmpipe, where it is stricter than PoCL.
#include "gst/clvideo/clvideo.hpp"
#include "robustness/checked_stream.hpp"
#include "robustness/own_kernel.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

void on_rusticl(const std::function<void()>& body) {
  in_own_process({{"OCL_ICD_VENDORS", "/etc/OpenCL/vendors/rusticl.icd"},
                  {"RUSTICL_ENABLE", "llvmpipe"},
                  {"GST_CLVIDEO_DEVICE", ""}},
                 body);
}

// It refuses to unmap a pointer until the map has run.
TEST(Rusticl, FramesThatNobodyMapsAreUsedAgain) {
  on_rusticl([] {
    const std::string filters =
        " ! clblur name=blur ! cldownload ! fakesink enable-last-sample=false";
    test_layer().inject({.only = "MapBuffer", .longest_delay = 20ms});
    const Pipeline unread("videotestsrc num-buffers=100 ! " + raw_caps("GRAY8", 48, 32) + filters);
    EXPECT_EQ(unread.run(), "");
    EXPECT_EQ(count_of(unread["blur"], "frames"), 100);
    EXPECT_EQ(text_of(unread["blur"], "memory-path"), "buffer");
    EXPECT_TRUE(is_complete(CheckedStream(source_of(8) + filters).run(), 8));
  });
}

// On a GPU, it maps any other buffer by copying it.
TEST(Rusticl, FramesLieInPagesThatItIsGiven) {
  on_rusticl([] {
    const Image input = Image::noise(raw_caps("GRAY8", 48, 32));
    const Harness blur("clblur", input.caps());
    const BufferPtr frame = blur.push_and_pull(input.to_buffer());
    EXPECT_TRUE(is_within(Limit::filtered, Image::from_buffer(frame.get(), input.info),
                          exact_blur(input, {})));
    EXPECT_EQ(text_of(blur.element(), "memory-path"), "buffer");
    const OwnKernel own{gst::clvideo::Context()};
    const gst::clvideo::Access access(frame.get(), own.queue(), GST_MAP_READ);
    EXPECT_NE(cl::Buffer(access->buffer, true).getInfo<CL_MEM_FLAGS>() & CL_MEM_USE_HOST_PTR, 0);
  });
}

void expect_scaled(const Image& input, int width, int height, const std::string& method) {
  const Harness scale("clscale add-borders=false method=" + method, input.caps(),
                      raw_caps(input.info.finfo->name, width, height));
  const Image result = scale.process(input);
  EXPECT_TRUE(
      is_within(Limit::filtered, result, exact_scale(input, result.info, {.method = method})))
      << input.caps();
  EXPECT_EQ(text_of(scale.element(), "memory-path"), "buffer");
}

std::string white_through(const std::string& method, std::array<int, 2> from,
                          std::array<int, 2> to) {
  return "videotestsrc pattern=white num-buffers=1 ! " + raw_caps("RGBA", from[0], from[1]) +
         " ! clscale name=scale add-borders=false method=" + method + " ! " +
         raw_caps("RGBA", to[0], to[1]);
}

void expect_white_from_4k(int side, const std::string& method) {
  const Pipeline pipeline(white_through(method, {3840, 2160}, {side, side}) +
                          " ! appsink name=out");
  const Image result = pipeline.frames("out").at(0);
  EXPECT_TRUE(is_within(Limit::exact, result, exact_fill(result.info, 0xffffffff))) << method;
  EXPECT_EQ(text_of(pipeline["scale"], "memory-path"), "buffer");
}

// llvmpipe ends all of a work-item's loops, silently, once they have made 65535 turns between them.
TEST(Rusticl, TheLongestFiltersRunToTheirEnds) {
  on_rusticl([] {
    expect_white_from_4k(1, "bilinear");
    expect_white_from_4k(4, "lanczos");
    const auto ramp = [](int, int x, int y) { return (x + y) / 129; };
    expect_scaled({raw_caps("RGBA", 32767, 2), ramp}, 1, 1, "bilinear");
    // Its three short tiles would race if one wrote below itself.
    for (int run = 0; run < 4; ++run)
      expect_scaled({raw_caps("GRAY8", 2, 32767), ramp}, 2, 9, "lanczos");
    expect_scaled({raw_caps("RGBA", 40, 32767), ramp}, 40, 1, "bilinear");
    expect_scaled({raw_caps("RGBA", 90, 32767), ramp}, 8, 1, "bilinear");
    EXPECT_THAT(
        Pipeline("videotestsrc num-buffers=1 ! " + raw_caps("GRAY8", 400, 32767) +
                 " ! clscale add-borders=false ! " + raw_caps("GRAY8", 40, 1) + " ! fakesink")
            .run(),
        testing::HasSubstr("in two steps"));
  });
}

}  // namespace
}  // namespace clvideo::test
