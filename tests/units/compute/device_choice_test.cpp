#include "compute/device/device_choice.hpp"

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "compute/device/drivers.hpp"

namespace clvideo {
namespace {

TEST(DeviceChoice, ReadsTheDeviceProperty) {
  const std::vector<DeviceInfo> devices{{.name = "GeForce RTX 4090", .kind = DeviceKind::discrete},
                                        {.name = "Iris Xe 5", .kind = DeviceKind::integrated},
                                        {.name = "Xeon", .kind = DeviceKind::cpu}};
  const std::vector<std::pair<const char*, size_t>> typed_and_chosen{
      {"auto", 0}, {"", 0},     {" GPU ", 0}, {"cpu", 2},
      {"1", 1},    {"iRIS", 1}, {"4090", 0},  {"xeon\r\n", 2}};
  for (const auto& [typed, chosen] : typed_and_chosen)
    EXPECT_EQ(choose_device(devices, typed), chosen) << typed;
  for (const char* typed : {"5", "-1", "radeon", "99999999999999999999999"}) {
    EXPECT_THAT([&] { choose_device(devices, typed); },
                testing::ThrowsMessage<Error>(testing::HasSubstr("1: Iris Xe 5 (integrated)")));
  }
}

TEST(DeviceChoice, ADriversNameCountsOnlyWhereNoDevicesDoes) {
  const std::vector<DeviceInfo> devices{
      {.name = "Xeon", .platform = "Intel(R) OpenCL"},
      {.name = "Intel Core", .platform_vendor = "The pocl project"},
      {.name = "llvmpipe", .platform = "A GPU driver"}};
  EXPECT_EQ(choose_device(devices, "PoCL"), 1);
  EXPECT_EQ(choose_device(devices, "intel"), 1);
  EXPECT_EQ(choose_device(devices, "opencl"), 0);
  EXPECT_THROW(choose_device(devices, "gpu"), Error);
}

TEST(Quirks, FollowIntelsGpuDriverUnderEachOfItsNames) {
  for (const char* name :
       {"Intel(R) OpenCL HD Graphics", "Intel(R) OpenCL Graphics",
        "Intel(R) OpenCL Graphics (integrated)", "Intel(R) OpenCL Graphics (discrete)"})
    EXPECT_TRUE(quirks_of(name).takes_whole_lines && quirks_of(name).has_few_registers) << name;
  EXPECT_FALSE(quirks_of("Intel(R) OpenCL").takes_whole_lines);
}

TEST(DeviceChoice, AvoidsAnSvmThatIsCopied) {
  const auto path_on = [](const char* platform, Svm svm) {
    return choose_path({.kind = DeviceKind::integrated, .svm = svm, .quirks = quirks_of(platform)},
                       MemoryPath::automatic);
  };
  EXPECT_EQ(path_on("rusticl", Svm::coarse), MemoryPath::buffer);
  EXPECT_EQ(path_on("rusticl", Svm::fine), MemoryPath::svm);
  EXPECT_EQ(path_on("Intel(R) OpenCL Graphics", Svm::coarse), MemoryPath::svm);
}

}  // namespace
}  // namespace clvideo
