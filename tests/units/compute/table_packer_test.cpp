#include "compute/launch/table_packer.hpp"

#include <gtest/gtest.h>

#include <deque>
#include <random>

namespace clvideo {
namespace {

// So many words of its own id.
class Marker final : public Table {
 public:
  explicit Marker(size_t count) : size(count) {}
  void append_words(std::vector<uint32_t>& words) const override {
    words.insert(words.end(), size, static_cast<uint32_t>(id()));
  }

  size_t size;
};

// A plan of these tables, whose arguments are one word.
size_t admit(TablePacker& packer, const std::vector<const Table*>& tables, uint32_t argument = 0) {
  return packer.admit([&] {
    for (const Table* table : tables) packer.offset_of(table);
    return std::span<const uint32_t>(&argument, 1);
  });
}

TEST(TablePacker, SendsOnlyWhatTheDeviceLacks) {
  const Marker first(5);
  const Marker second(8);
  TablePacker packer;
  EXPECT_EQ(admit(packer, {&first, &first}), 8);
  EXPECT_EQ(packer.fresh_words().size(), 8 + 1);
  EXPECT_EQ(admit(packer, {&second, &first}), 16);
  EXPECT_EQ(packer.offset_of(&first), 0);
  EXPECT_EQ(packer.offset_of(&second), 8);
  EXPECT_EQ(packer.offset_of(nullptr), -1);
  EXPECT_EQ(packer.fresh_offset(), 8);
  EXPECT_EQ(packer.fresh_words().size(), 8 + 1);
}

TEST(TablePacker, LeavesRoomForWhatTheDeviceMakesAndSendsNoneOfIt) {
  const Marker stored(200000);
  const SampledBlocks sampled({0, 1, 32000, {0, 32000}, 4, 4}, nullptr);
  TablePacker packer;
  const size_t arguments = admit(packer, {&sampled, &stored, &sampled});
  EXPECT_EQ(packer.fresh_words().size(), stored.size + 1);
  ASSERT_EQ(packer.sampled().size(), 1);
  EXPECT_GT(packer.offset_of(&sampled), arguments);
  EXPECT_EQ(packer.offset_of(&sampled) + sampled.words(), packer.capacity());
}

TEST(TablePacker, KeepsTheDevicesCopyRightAsItGrowsAndStartsAfresh) {
  std::mt19937 random(4);
  std::deque<Marker> markers;
  while (markers.size() < 60) markers.emplace_back(1 + random() % 100000);
  TablePacker packer;
  std::vector<uint32_t> device;
  for (int plan = 0; plan < 200; ++plan) {
    std::vector<const Table*> tables{&markers[0]};
    for (size_t count = random() % 4; count > 0; --count) tables.push_back(&markers[random() % 60]);
    const size_t job = admit(packer, tables, plan);
    if (device.size() != packer.capacity()) device.assign(packer.capacity(), 0);
    ASSERT_LE(packer.fresh_offset() + packer.fresh_words().size(), device.size());
    std::ranges::copy(packer.fresh_words(), &device[packer.fresh_offset()]);

    ASSERT_EQ(device[job], plan);
    for (const Table* table : tables) {
      const size_t offset = packer.offset_of(table);
      ASSERT_EQ(offset % 4, 0);
      ASSERT_EQ(device.at(offset), table->id());
      ASSERT_EQ(device.at(offset + static_cast<const Marker*>(table)->size - 1), table->id());
    }
  }
  EXPECT_EQ(packer.capacity(), 1 << 21);
}

}  // namespace
}  // namespace clvideo
