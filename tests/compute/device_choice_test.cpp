#include "compute/device_choice.hpp"

#include <gmock/gmock.h>

#include "plan/error.hpp"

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

}  // namespace
}  // namespace clvideo
