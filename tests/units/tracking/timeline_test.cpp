#include "tracking/timeline.hpp"

#include <gmock/gmock.h>

namespace clvideo {

void PrintTo(const Box& box, std::ostream* out) {
  *out << box.x << ',' << box.y << ',' << box.width << ',' << box.height;
}

namespace {

using namespace std::chrono_literals;
using Boxes = std::vector<Box>;
using Awaits = Timeline::Awaits;

Result result_at(Time time, const Boxes& boxes, float confidence = 1) {
  Result made{{.time = time}};
  for (const Box& box : boxes) made.detections.push_back({{box}, 1, confidence});
  return made;
}

Timeline timeline_of(const std::vector<Result>& results) {
  Timeline timeline;
  for (const Result& each : results) timeline.add(each);
  return timeline;
}

std::optional<Detections> detections_at(Timeline timeline, Time frame, const Timing& timing = {}) {
  const std::optional<Result> result = timeline.take({{.time = frame}}, timing, false);
  return result && !result->doubt ? std::optional(result->detections) : std::nullopt;
}

// All that each box sweeps over. Nothing if the frame is unknown.
std::optional<Boxes> taken(const Timeline& timeline, Time frame, const Timing& timing = {}) {
  const std::optional<Detections> detections = detections_at(timeline, frame, timing);
  if (!detections) return std::nullopt;
  Boxes boxes;
  for (const Detection& each : *detections) boxes.push_back(Box::of(each.shape.showing().pixels()));
  return boxes;
}

bool holds(const Boxes& boxes, const Box& part) {
  return std::ranges::any_of(boxes, [&](const Box& box) { return box.within(part) == part; });
}

TEST(Timeline, AFrameNeedsItsOwnResultOrOneOnEachSide) {
  const Box first{0, 0, 10, 10};
  const Box moved{2, 1, 10, 10};
  const Timeline timeline = timeline_of({result_at(100ms, {first}), result_at(200ms, {moved})});
  EXPECT_EQ(taken(timeline, 90ms), std::nullopt);
  EXPECT_EQ(taken(timeline, 100ms, {.max_age = 0ms}), Boxes{first});
  EXPECT_EQ(taken(timeline, 150ms), (Boxes{{0, 0, 12, 11}}));
  EXPECT_EQ(taken(timeline, 150ms, {.max_age = 50ms}), std::nullopt);
  EXPECT_EQ(taken(timeline, 201ms), std::nullopt);
  EXPECT_EQ(taken(timeline, 150ms, {.bridge = false}), Boxes{first});
  EXPECT_EQ(taken(timeline, 699ms, {.bridge = false}), Boxes{moved});
  EXPECT_EQ(taken(timeline, 700ms, {.bridge = false}), std::nullopt);
}

TEST(Timeline, AResultInDoubtIsNoneToBridgeTo) {
  const Timeline timeline =
      timeline_of({result_at(0ms, {}), {.moment = {.time = 100ms}, .doubt = "It failed."}});
  EXPECT_EQ(taken(timeline, 0ms), Boxes{});
  EXPECT_EQ(taken(timeline, 50ms), std::nullopt);
  EXPECT_EQ(taken(timeline, 100ms), std::nullopt);
}

TEST(Timeline, NothingIsBridgedAcrossABreak) {
  const Timeline timeline =
      timeline_of({result_at(0ms, {}), {.moment = {.run = 1, .time = 100ms}}});
  EXPECT_EQ(taken(timeline, 50ms), std::nullopt);
}

TEST(Timeline, TheWayBetweenDistantBoxesIsCoveredButNotAllThatLiesRoundIt) {
  const Box still{0, 190, 10, 10};
  const Timeline timeline = timeline_of(
      {result_at(0ms, {{0, 0, 10, 10}, still}), result_at(100ms, {still, {180, 180, 10, 10}})});
  const Boxes boxes = taken(timeline, 50ms).value();
  for (int step = 0; step <= 36; ++step)
    EXPECT_TRUE(holds(boxes, {5.0 * step, 5.0 * step, 10, 10})) << step;
  EXPECT_FALSE(holds(boxes, {150, 10, 1, 1}));
  EXPECT_FALSE(holds(boxes, {0, 150, 1, 1}));
}

TEST(Timeline, AnObjectMayHaveTurnedRoundBetweenTwoResults) {
  const Timeline timeline =
      timeline_of({result_at(0ms, {{0, 0, 10, 10}}), result_at(100ms, {{40, 0, 10, 10}}),
                   result_at(200ms, {{40, 0, 10, 10}})});
  EXPECT_TRUE(holds(taken(timeline, 150ms).value(), {60, 0, 10, 10}));
}

TEST(Timeline, AnEllipseWouldNotHoldBothOfTwoJoinedBoxes) {
  const Timeline timeline =
      timeline_of({result_at(0ms, {{20, 20, 100, 100}}), result_at(100ms, {{30, 30, 100, 100}})});
  EXPECT_TRUE(detections_at(timeline, 50ms)->at(0).shape.needs_corners);
  EXPECT_FALSE(detections_at(timeline, 100ms, {.hold = 1s})->at(0).shape.needs_corners);
}

TEST(Timeline, LeadAndHoldCoverATracksEndsAndLeaveNoTrail) {
  Timeline timeline;
  for (int i = 0; i <= 30; ++i)
    timeline.add(result_at(i * 100ms, i >= 10 && i <= 20 ? Boxes{{10.0 * i, 0, 40, 40}} : Boxes{}));
  const Timing timing{.lead = 300ms, .hold = 200ms};
  EXPECT_EQ(taken(timeline, 600ms, timing), Boxes{});
  EXPECT_EQ(taken(timeline, 700ms, timing), (Boxes{{100, 0, 40, 40}}));
  EXPECT_EQ(taken(timeline, 900ms, timing), (Boxes{{90, 0, 50, 40}}));
  EXPECT_EQ(taken(timeline, 1500ms, timing), (Boxes{{150, 0, 40, 40}}));
  EXPECT_EQ(taken(timeline, 2200ms, timing), (Boxes{{200, 0, 60, 40}}));
  EXPECT_EQ(taken(timeline, 2300ms, timing), Boxes{});
}

TEST(Timeline, AHeldObjectKeepsTheConfidenceThatItHad) {
  const Box face{0, 0, 10, 10};
  const Timeline timeline =
      timeline_of({result_at(0ms, {face}, 0.9F), result_at(100ms, {face}, 0.2F)});
  EXPECT_EQ(detections_at(timeline, 100ms, {.hold = 200ms})->at(0).confidence, 0.9F);
  EXPECT_EQ(detections_at(timeline, 100ms)->at(0).confidence, 0.2F);
}

TEST(Timeline, AFlickeringCrowdTakesARegionForEachFace) {
  Timeline timeline;
  for (int frame = 0; frame < 60; ++frame) {
    Boxes faces;
    for (int i = 0; i < 300; ++i) {
      if ((frame + i) % 3 != 0)
        faces.push_back({i % 20 * 90.0 + frame, (i - i % 20) * 3.0, 30, 30});
    }
    timeline.add(result_at(frame * 33ms, faces));
  }
  EXPECT_EQ(taken(timeline, 30 * 33ms, {.lead = 500ms, .hold = 500ms})->size(), 300);
}

// Two squares of 4 by 4 cells, in a mask of 128 by 16.
Result mask_at(Time time, int left, int right) {
  std::vector<uint8_t> cells(size_t{128} * 16);
  for (int y = 4; y < 8; ++y) {
    for (const int x : {left, right}) std::fill_n(&cells[y * 128 + x], x >= 0 ? 4 : 0, 255);
  }
  return {{.time = time},
          {},
          {{Shape::of(PlacedMask{std::make_shared<Mask>(Size{128, 16}, cells), {0, 0, 1, 1}})}}};
}

std::vector<int> covered_columns(const Timeline& timeline, Time frame, const Timing& timing = {}) {
  const Detections all = detections_at(timeline, frame, timing).value();
  EXPECT_EQ(all.size(), 1);
  const Mask& mask = *all.at(0).shape.mask.mask;
  EXPECT_EQ(mask.used().y, (Range{4, 8}));
  std::vector<int> edges;
  for (int x = 0; x < 128; ++x) {
    if (mask.cells()[5 * 128 + x] != mask.cells()[5 * 128 + x - 1]) edges.push_back(x);
  }
  return edges;
}

TEST(Timeline, EachPartOfAMaskIsBridgedAndLed) {
  EXPECT_THAT(covered_columns(timeline_of({mask_at(0ms, 10, 110), mask_at(100ms, 20, 100)}), 50ms),
              testing::ElementsAre(10, 24, 100, 114));
  const Timeline appearing = timeline_of({mask_at(0ms, 10, -1), mask_at(100ms, 10, 100)});
  EXPECT_THAT(covered_columns(appearing, 0ms), testing::ElementsAre(10, 14));
  EXPECT_THAT(covered_columns(appearing, 0ms, {.lead = 100ms}),
              testing::ElementsAre(10, 14, 100, 104));
}

TEST(Timeline, AwaitsOnlyWhatCouldMatter) {
  Timeline timeline;
  const auto awaits = [&](Time frame, const Timing& timing, bool has_ended = false) {
    return timeline.awaits({.moment = {.time = frame}, .newest = frame}, timing, has_ended);
  };
  EXPECT_EQ(awaits(0ms, {}), Awaits::results);
  timeline.add(result_at(0ms, {}));
  EXPECT_EQ(awaits(0ms, {}), Awaits::nothing);
  EXPECT_EQ(awaits(40ms, {.bridge = false}), Awaits::results);
  timeline.promise(Moment{.time = 200ms});
  EXPECT_EQ(awaits(40ms, {.bridge = false}), Awaits::nothing);
  EXPECT_EQ(awaits(200ms, {.bridge = false}), Awaits::results);
  EXPECT_EQ(awaits(40ms, {}), Awaits::results);
  timeline.add(result_at(200ms, {}));
  EXPECT_EQ(awaits(40ms, {}), Awaits::nothing);
  EXPECT_EQ(awaits(40ms, {.lead = 300ms}), Awaits::results);
  EXPECT_EQ(awaits(240ms, {}, true), Awaits::frames);
  EXPECT_EQ(awaits(700ms, {}, true), Awaits::nothing);
}

}  // namespace
}  // namespace clvideo
