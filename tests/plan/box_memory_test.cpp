#include "plan/regions/box_memory.hpp"

#include <gtest/gtest.h>

namespace clvideo {
namespace {

constexpr uint32_t kFace = 1;
constexpr uint32_t kTree = 2;

Selection of_type(const BoxMemory& memory, uint32_t wanted) {
  return memory.select([&](uint32_t type) { return type == wanted; });
}

TEST(BoxMemory, ACrowdOfAnotherTypeLosesNothing) {
  BoxMemory memory;
  memory.advance(std::array{Detection{{1, 2, 3, 4}, kFace}}, 5);
  memory.advance(std::vector(2 * kMaxRegions, Detection{{0, 0, 9, 9}, kTree}), 5);
  EXPECT_EQ(of_type(memory, kFace), (Selection{{{1, 2, 3, 4}}}));
  EXPECT_EQ(of_type(memory, kTree), (Selection{.overflow = 9}));
}

TEST(BoxMemory, AnOverflowKeepsItsLargestBoxForAsLongAsItIsHeld) {
  std::vector<Detection> crowd(kMaxRegions + 2, {{0, 0, 4, 4}, kFace});
  crowd.front().box = {0, 0, 400, 500};
  BoxMemory memory;
  memory.advance(crowd, 1);
  EXPECT_EQ(of_type(memory, kFace).overflow, 400);
  memory.advance({}, 1);
  EXPECT_EQ(of_type(memory, kFace).overflow, 400);
  memory.advance({}, 1);
  EXPECT_EQ(of_type(memory, kFace), Selection{});
}

}  // namespace
}  // namespace clvideo
