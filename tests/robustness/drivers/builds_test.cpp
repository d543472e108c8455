// That a stream never stops to compile, nor starts late, by the layer's count of builds.
#include "robustness/scene.hpp"
#include "support/buffers.hpp"
#include "support/harness.hpp"

namespace clvideo::test {
namespace {

class Builds : public OnEveryDevice {};

// The element's own count would miss a program that an earlier element happened to build.
class BuildWatch {
 public:
  bool has_seen_none() const { return calls_starting_with("clCreateProgram") == before_; }

 private:
  long before_ = calls_starting_with("clCreateProgram");
};

void expect_no_builds_by_blur(const std::string& format, const std::string& method,
                              const std::string& first_invert = "false") {
  const Image input = Image::noise(raw_caps(format, 160, 120));
  const Harness blur("clblur roi=face sigma=0 method=" + method + " invert=" + first_invert,
                     input.caps());
  const BuildWatch watch;
  blur.process(input);
  for (const int side : {4, 40, 100, 3000}) blur.process(with_boxes(input, {{8, 8, side, side}}));
  for (const std::string& invert : {std::string("false"), first_invert}) {
    for (const char* feather : {"0", "5"}) {
      for (const char* sigma : {"-20", "3.9", "4.1", "256"}) {
        blur.set("invert", invert);
        blur.set("feather", feather);
        blur.set("sigma", sigma);
        blur.process(with_boxes(input, {{8, 8, 30, 30}, {20, 20, 90, 70}}));
      }
      blur.set("regions", "polygon:0,0,90,10,30,80");
      blur.process(input);
      blur.set("regions", "");
    }
  }
  EXPECT_TRUE(watch.has_seen_none()) << format << ' ' << method;
}

void expect_no_builds_by_scale(const std::string& from, const std::string& to, int width,
                               const std::string& properties) {
  const Image input = Image::noise(raw_caps(from, 640, 48, "pixel-aspect-ratio=1/1"));
  const Harness scale("clscale " + properties, input.caps(),
                      raw_caps(to, width, width * 48 / 640, "pixel-aspect-ratio=1/1"));
  const BuildWatch watch;
  for (const char* crop : {"0", "1", "320", "630"}) {
    for (const char* direction : {"identity", "180", "90r"}) {
      for (const char* sigma : {"0", "1", "256"}) {
        scale.set("crop-left", crop);
        scale.set("video-direction", direction);
        scale.set("border-sigma", sigma);
        scale.set("zoom", *sigma == '1' ? "7.5" : "1");
        scale.process(input);
      }
    }
  }
  EXPECT_TRUE(watch.has_seen_none()) << from << ' ' << to << ' ' << properties;
}

// Each in a process of its own, where nothing else can have built its programs.
TEST_P(Builds, NoneComeWithBoxesOrNumbers) {
  on_device([] { expect_no_builds_by_blur("NV12", "gaussian"); });
  on_device([] { expect_no_builds_by_blur("NV12", "box", "true"); });
  on_device([] { expect_no_builds_by_blur("RGBA", "pixelate", "true"); });
}

TEST_P(Builds, NoneComeWithCropsTurnsOrBorders) {
  on_device([] { expect_no_builds_by_scale("NV12", "NV12", 640, ""); });
  on_device([] { expect_no_builds_by_scale("NV12", "NV12", 320, ""); });
  on_device([] { expect_no_builds_by_scale("NV12", "NV12", 40, "border-fill=blur"); });
  on_device([] {
    expect_no_builds_by_scale("NV12", "RGBA", 1280, "border-fill=blur gamma-decode=true");
  });
}

// With no cache, another program delays the first frame by a third of a second on NVIDIA.
TEST_P(Builds, NoRatioHasAProgramOfItsOwn) {
  on_device([] {
    const Image input = Image::noise(raw_caps("NV12", 240, 120));
    const Harness first("clscale", input.caps(), raw_caps("NV12", 160, 80));
    first.process(input);
    const BuildWatch watch;
    for (const int width : {120, 80, 60, 480}) {
      Harness("clscale", input.caps(), raw_caps("NV12", width, width / 2)).process(input);
      EXPECT_TRUE(watch.has_seen_none()) << width;
    }
  });
}

INSTANTIATE_FOR_EVERY_DEVICE(Builds);

}  // namespace
}  // namespace clvideo::test
