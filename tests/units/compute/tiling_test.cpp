#include "compute/launch/tiling.hpp"

#include <gtest/gtest.h>

#include <random>

#include "plan/scale/scale_filter.hpp"

namespace clvideo {
namespace {

DeviceInfo device_with(DeviceKind kind, uint64_t local_memory, size_t largest_group) {
  return {.kind = kind, .local_memory = local_memory, .largest_group = largest_group};
}

Tiling tiling_of(const DeviceInfo& device, KernelKind kernel, int lanes = 1) {
  return Tiling::on(device, {.kernel = kernel, .lanes = lanes});
}

const std::array kDevices{device_with(DeviceKind::cpu, 1 << 19, 4096),
                          device_with(DeviceKind::cpu, 1 << 15, 1),
                          device_with(DeviceKind::discrete, 48 << 10, 1024),
                          device_with(DeviceKind::integrated, 1 << 10, 24),
                          device_with(DeviceKind::integrated, 1 << 14, 4)};

TEST(Tiling, KeepsToTheDevicesLimits) {
  for (const DeviceInfo& device : kDevices) {
    for (const int channels : {1, 2, 4}) {
      const Tiling tiling = tiling_of(device, KernelKind::resample, channels);
      EXPECT_LE(widest_span_on(device), tiling.columns);
      EXPECT_GE(widest_span_on(device), kBlockOutputs);
      EXPECT_LE(tiling.local_bytes, device.local_memory);
      EXPECT_LE(tiling.group_size, device.largest_group);
      const size_t floats = tiling.for_cpu ? 16 * tiling.columns : 18 * tiling.quads;
      EXPECT_GE(tiling.local_bytes, sizeof(float) * floats);
    }
  }
}

// By the arithmetic of kernels/tile.cl.
TEST(Tiling, TilesTakeEveryBlockOnceAndFitLocalMemory) {
  std::mt19937 random(2);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int round = 0; round < 900; ++round) {
    const int from = 1 + below(6000);
    const int to = 1 + below(round % 2 == 0 ? 20 : 2000);
    const double step = 1.0 * from / to;
    const BlocksPtr table = scale_table({}, {step / 2 - 0.5, step, to, {0, from}});
    const int left = below(to);
    const Range outputs{left, left + 1 + below(to - left)};
    const Tiling tiling =
        tiling_of(kDevices.at(below(kDevices.size())), KernelKind::resample, 1 << below(3));
    if (table->span() > tiling.columns) continue;
    const int samples = 1 + below(4);
    const Tiling::Tiles tiles =
        tiling.blocks_of({{{outputs, outputs}}, table.get(), table.get()}, samples);

    const int rows = (outputs.end + 3) / 4 - left / 4;
    ASSERT_EQ(tiles.count, tiles.across * divide_up(rows, tiles.height));
    const int quads = 1 << tiles.row_bits;
    const int room = tiling.for_cpu     ? tiling.columns
                     : tiling.lanes > 1 ? quads
                                        : (4 * quads - 3) / samples;
    ASSERT_EQ(tiles.height % (tiling.for_cpu ? tiling.row_blocks : tiling.quads / quads), 0);
    int done = left / 4 * 4;
    for (int tile = 0; tile < tiles.across; ++tile) {
      const Range own{done, std::min(done + 4 * tiles.width, outputs.end)};
      ASSERT_FALSE(own.empty());
      ASSERT_LE(table->sources(own).size(), room);
      done = own.end;
    }
    ASSERT_EQ(done, outputs.end);
  }
}

TEST(Tiling, PatchesCoverTheirAreaWithNoneToSpare) {
  const Tiling gpu = tiling_of(kDevices[2], KernelKind::copy);
  EXPECT_EQ(gpu.patches_of({{3, 67}, {1, 9}}).count, 1);
  EXPECT_EQ(gpu.patches_of({{3, 68}, {1, 10}}).across, 2);
  EXPECT_EQ(gpu.patches_of({{3, 68}, {1, 10}}).count, 4);
  EXPECT_EQ(tiling_of(kDevices[0], KernelKind::copy).patches_of(Rect::of({4097, 17})).count, 6);
}

}  // namespace
}  // namespace clvideo
