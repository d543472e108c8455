// What `auto` makes of each kind of device.
#include "robustness/checked_stream.hpp"
#include "robustness/scene.hpp"
#include "support/accuracy.hpp"
#include "support/reference.hpp"

namespace clvideo::test {
namespace {

struct PosedDevice {
  const char* pose;
  const char* type;
  const char* path;
  bool transfers;
};

void PrintTo(const PosedDevice& device, std::ostream* stream) {
  *stream << device.pose;
}

void expect_posed_device(GstElement* element, const PosedDevice& device) {
  EXPECT_EQ(text_of(element, "device-type"), device.type);
  EXPECT_EQ(text_of(element, "memory-path"), device.path);
  EXPECT_EQ(count_of(element, "uploads"), device.transfers ? 1 : 0);
  EXPECT_EQ(count_of(element, "downloads"), device.transfers ? 1 : 0);
  EXPECT_EQ(count_of(element, "host-copies"), 0);
}

class Poses : public testing::TestWithParam<PosedDevice> {};

TEST_P(Poses, AutoTakesTheRightPathToTheRightPixels) {
  in_own_process(posing_as(GetParam().pose), [] {
    const Image input = Image::noise(raw_caps("NV12", 50, 34));
    const Harness scale("clscale method=lanczos add-borders=false", input.caps(),
                        raw_caps("NV12", 36, 22));
    const Image scaled = scale.process(scale.pooled(input));
    EXPECT_TRUE(
        is_within(Limit::filtered, scaled, exact_scale(input, scaled.info, {.method = "lanczos"})));
    expect_posed_device(scale.element(), GetParam());

    const Harness blur("clblur", input.caps());
    EXPECT_TRUE(
        is_within(Limit::filtered, blur.process(blur.pooled(input)), exact_blur(input, {})));
    expect_posed_device(blur.element(), GetParam());
  });
}

INSTANTIATE_TEST_SUITE_P(
    , Poses,
    testing::Values(PosedDevice{"cpu", "cpu", "svm", false},
                    PosedDevice{"cpu,opencl12", "cpu", "buffer", false},
                    PosedDevice{"integrated", "integrated", "svm", false},
                    PosedDevice{"integrated,no-svm", "integrated", "buffer", false},
                    PosedDevice{"integrated,opencl12", "integrated", "buffer", false},
                    PosedDevice{"discrete", "discrete", "image", true},
                    PosedDevice{"discrete,opencl12", "discrete", "image", true},
                    PosedDevice{"discrete,no-images", "discrete", "buffer", true},
                    PosedDevice{"discrete,few-formats", "discrete", "buffer", true},
                    PosedDevice{"discrete,little-memory", "discrete", "image", true}),
    [](const auto& device) { return name_for_pose(device.param.pose); });

TEST(ImageLimits, AWiderFrameTakesTheBufferPath) {
  in_own_process(posing_as("discrete,little-memory"), [] {
    const Image input = Image::noise(raw_caps("GRAY8", 1028, 4));
    const Harness blur("clblur", input.caps());
    EXPECT_TRUE(
        is_within(Limit::filtered, blur.process(blur.pooled(input)), exact_blur(input, {})));
    expect_posed_device(blur.element(), {"", "discrete", "buffer", true});
  });
}

Environment with_three_devices(const std::string& poses) {
  Environment environment = posing_as(poses);
  environment["POCL_DEVICES"] = "pthread pthread pthread";
  return environment;
}

class SeveralDevices : public testing::TestWithParam<std::pair<std::string, std::string>> {};

TEST_P(SeveralDevices, AutoTakesTheBestWhereverItIsListed) {
  in_own_process(with_three_devices(GetParam().first), [] {
    const Harness blur("clblur", raw_caps("GRAY8", 8, 8));
    EXPECT_EQ(text_of(blur.element(), "device-type"), GetParam().second);
    EXPECT_EQ(blur.message(GST_MESSAGE_INFO).empty(), GetParam().second != "cpu");
  });
}

INSTANTIATE_TEST_SUITE_P(, SeveralDevices,
                         testing::Values(std::pair{"cpu;integrated;discrete", "discrete"},
                                         std::pair{"discrete;integrated;cpu", "discrete"},
                                         std::pair{"cpu;integrated;cpu", "integrated"},
                                         std::pair{"cpu", "cpu"}),
                         [](const auto& poses) { return name_for_pose(poses.param.first); });

TEST(AnotherDevice, ItsFramesAreCopied) {
  in_own_process(with_three_devices("discrete;integrated;cpu"), [] {
    for (const auto& [from, to] : {std::pair{"0", "1"}, {"1", "0"}, {"0", "2"}}) {
      CheckedStream stream(source_of(6) + kScaleAndBlur + kQueuedSink);
      stream.set("scale", "device", from);
      stream.set("blur", "device", to);
      EXPECT_TRUE(is_complete(stream.run(), 6)) << from << " to " << to;
      EXPECT_NE(text_of(stream["scale"], "device-type"), text_of(stream["blur"], "device-type"));
      EXPECT_EQ(count_of(stream["blur"], "host-copies"), 6);
    }
  });
}

}  // namespace
}  // namespace clvideo::test
