#include "tracking/box_tree.hpp"

#include <gtest/gtest.h>

#include "support/dice.hpp"

namespace clvideo {
namespace {

TEST(BoxTree, FindsWhatASearchOfEveryBoxFinds) {
  test::Dice dice(0);
  const auto any_box = [&] {
    return Box{1.0 * dice.below(99), 1.0 * dice.below(99), 1.0 + dice.below(30),
               1.0 + dice.below(30)};
  };
  std::vector<Box> boxes(300);
  std::ranges::generate(boxes, any_box);
  BoxTree tree(boxes);
  for (std::vector<Box> left = boxes; !left.empty();) {
    const Box asked = any_box();
    const auto distance = [&](const Box& box) {
      return std::pow(box.x - asked.x, 2) + std::pow(box.y - asked.y, 2) +
             std::pow(box.right() - asked.right(), 2) + std::pow(box.bottom() - asked.bottom(), 2);
    };
    const size_t found = tree.nearest(asked).value();
    ASSERT_EQ(distance(boxes[found]), distance(std::ranges::min(left, {}, distance)));
    tree.remove(found);
    left.erase(std::ranges::find(left, boxes[found]));
  }
  EXPECT_EQ(tree.nearest({}), std::nullopt);
}

}  // namespace
}  // namespace clvideo
