#include "tracking/box_memory.hpp"

#include <gtest/gtest.h>

namespace clvideo {
namespace {

constexpr uint32_t kFace = 1;
constexpr uint32_t kTree = 2;

Detection face(const Box& box) {
  return {{box}, kFace};
}

Selection of_type(const BoxMemory& memory, uint32_t wanted) {
  return memory.select([&](uint32_t type) { return type == wanted; }, true);
}

TEST(BoxMemory, ACrowdOfAnotherTypeLosesNothing) {
  BoxMemory memory;
  memory.advance({face({1, 2, 3, 4})}, 5);
  memory.advance(Detections(2 * kMaxRegions, Detection{Shape{{0, 0, 9, 9}}, kTree}), 5);
  EXPECT_EQ(of_type(memory, kFace), (Selection{{Shape{{1, 2, 3, 4}}}}));
  EXPECT_EQ(of_type(memory, kTree), (Selection{.whole = true}));
}

TEST(BoxMemory, AnOverflowLastsForAsLongAsItsBoxesWouldBeHeld) {
  BoxMemory memory;
  memory.advance(Detections(kMaxRegions + 2, face({0, 0, 4, 4})), 1);
  EXPECT_TRUE(of_type(memory, kFace).whole);
  memory.advance({}, 1);
  EXPECT_TRUE(of_type(memory, kFace).whole);
  memory.advance({}, 1);
  EXPECT_EQ(of_type(memory, kFace), Selection{});
}

}  // namespace
}  // namespace clvideo
