#include "plan/regions/timeline.hpp"

#include <gtest/gtest.h>

namespace clvideo {
namespace {

using namespace std::chrono_literals;

Sighting sighting(Time time, const std::vector<Box>& boxes, uint32_t type = 1) {
  Sighting made{time};
  for (const Box& box : boxes) made.detections.push_back({{box}, type});
  return made;
}

// Nothing if the frame is unknown.
std::optional<std::vector<Box>> taken(Timeline timeline, Time frame, const Timing& timing = {}) {
  const Timeline::Taken all =
      timeline.take(frame, timing, [](const Sighting&) { return Affine{}; });
  std::vector<Box> boxes;
  boxes.reserve(all.detections.size());
  for (const Detection& each : all.detections) boxes.push_back(each.shape.box);
  return all.is_unknown ? std::nullopt : std::optional(boxes);
}

TEST(Timeline, BridgesLeadsAndAges) {
  const Box first{0, 0, 10, 10};
  const Box moved{6, 2, 10, 10};
  const Box other{50, 0, 5, 5};
  Timeline timeline;
  timeline.add(sighting(100ms, {first}));
  timeline.add(sighting(200ms, {moved, other}));
  timeline.add(sighting(300ms, {moved}, 2));
  EXPECT_EQ(taken(timeline, 90ms), std::nullopt);
  EXPECT_EQ(taken(timeline, 100ms - 1us), std::vector{first});
  EXPECT_EQ(taken(timeline, 150ms), (std::vector<Box>{{0, 0, 16, 12}, other}));
  EXPECT_EQ(taken(timeline, 150ms, {.bridge = false}), std::vector{first});
  EXPECT_EQ(taken(timeline, 150ms, {.bridge = false, .lead = 50ms}),
            (std::vector{first, moved, other}));
  EXPECT_EQ(taken(timeline, 250ms), (std::vector{moved, other, moved}));
  EXPECT_EQ(taken(timeline, 799ms), std::vector{moved});
  EXPECT_EQ(taken(timeline, 800ms), std::nullopt);
  EXPECT_EQ(taken(timeline, 300ms, {.max_age = 0ms}), std::vector{moved});
}

TEST(Timeline, IsSettledOnceNothingToComeCouldMatter) {
  Timeline timeline;
  EXPECT_FALSE(timeline.is_settled_for(0ms, {}));
  timeline.add(sighting(0ms, {}));
  EXPECT_TRUE(timeline.is_settled_for(0ms, {}));
  EXPECT_FALSE(timeline.is_settled_for(40ms, {.bridge = false}));
  timeline.promise(200ms);
  EXPECT_TRUE(timeline.is_settled_for(40ms, {.bridge = false}));
  EXPECT_FALSE(timeline.is_settled_for(200ms, {.bridge = false}));
  EXPECT_FALSE(timeline.is_settled_for(40ms, {}));
  timeline.add(sighting(200ms, {}));
  EXPECT_TRUE(timeline.is_settled_for(40ms, {}));
  EXPECT_FALSE(timeline.is_settled_for(40ms, {.lead = 300ms}));
}

}  // namespace
}  // namespace clvideo
