#include "plan/schedule.hpp"

#include <gtest/gtest.h>

namespace clvideo {
namespace {

using Groups = std::vector<PassGroup>;

const View kInput = View::packed(FrameId::input(0), 0, SampleType::u8, 1);
const View kOutput = View::packed(FrameId::output(), 0, SampleType::u8, 1);
const View kScratch = View::floats(1);
const Rect kArea = Rect::of({8, 8});

Window scratch_at(unsigned offset) {
  return {offset, 16, 0, 0, 1};
}

Pass copy(const View& from, const View& to, Job job = {kArea}) {
  return {{from}, to, Copy{{job}}};
}

Groups groups_of(const std::vector<Pass>& passes, std::vector<size_t> kernels = {}) {
  kernels.resize(passes.size());
  return schedule({passes}, kernels, [](const View& input) { return input.frame.input_index(); });
}

TEST(Schedule, KeepsReadersAndWritersOfScratchInOrder) {
  const auto fill = [](unsigned at) {
    return copy(kInput, kScratch, {.area = kArea, .target = scratch_at(at)});
  };
  const auto use = [](unsigned from, unsigned to) {
    return copy(kScratch, kScratch, {kArea, scratch_at(from), scratch_at(to)});
  };
  EXPECT_EQ(groups_of({fill(0), use(0, 128), fill(256), use(256, 384)}), (Groups{{0, 2}, {1, 3}}));
  EXPECT_EQ(groups_of({fill(0), use(0, 128), fill(0)}), (Groups{{0}, {1}, {2}}));
  EXPECT_EQ(groups_of({fill(0), fill(127)}), (Groups{{0}, {1}}));
  EXPECT_EQ(groups_of({fill(0), fill(128), fill(256)}, {0, 1, 0}), (Groups{{0, 2}, {1}}));
}

TEST(Schedule, KeepsReadersOfAFadesWeightsAfterIt) {
  Fade fade;
  fade.jobs.emplace_back(Cover::Job{{.area = kArea, .target = scratch_at(128)}});
  fade.weights = scratch_at(0);
  const Pass reader = copy(kScratch, kOutput, {kArea, scratch_at(0)});
  EXPECT_EQ(groups_of({{{kInput}, kScratch, fade}, reader}), (Groups{{0}, {1}}));
}

TEST(Schedule, JoinsWritersOfTheOutputOnlyWhereTheyAreApart) {
  const Groups together{{0, 1}};
  const Groups in_turn{{0}, {1}};
  const Pass first = copy(kInput, kOutput);
  EXPECT_EQ(groups_of({first, copy(kInput, kOutput, {{{8, 9}, {0, 8}}})}), together);
  EXPECT_EQ(groups_of({first, copy(kInput, kOutput, {{{7, 9}, {7, 8}}})}), in_turn);
  EXPECT_EQ(groups_of({first, copy(kInput, View::packed(FrameId::output(), 1, SampleType::u8, 1))}),
            together);
  EXPECT_EQ(groups_of({first, copy(kOutput, kScratch, {.area = kArea, .target = scratch_at(0)})}),
            in_turn);

  const auto field = [](int y) {
    return copy(kInput, kOutput, {.area = kArea, .target = {.y = y, .row_step = 2}});
  };
  EXPECT_EQ(groups_of({field(0), field(1)}), together);
  EXPECT_EQ(groups_of({field(1), field(3)}), in_turn);
  EXPECT_EQ(groups_of({field(1), first}), in_turn);

  const auto channel = [](int step, int offset) {
    return copy(
        kInput,
        {.frame = FrameId::output(), .type = SampleType::u8, .step = step, .offsets = {offset}});
  };
  EXPECT_EQ(groups_of({channel(2, 0), channel(4, 3)}), together);
  EXPECT_EQ(groups_of({channel(2, 1), channel(4, 3)}), in_turn);
}

TEST(Schedule, GivesALaunchNoFifthMemory) {
  std::vector<Pass> tiles;
  for (const int input : {0, 1, 2, 3, 4, 0, 5, 4}) {
    const int left = 8 * static_cast<int>(tiles.size());
    tiles.push_back(copy(View::packed(FrameId::input(input), 0, SampleType::u8, 1), kOutput,
                         {.area = kArea, .target = {.x = left, .row_step = 1}}));
  }
  EXPECT_EQ(groups_of(tiles), (Groups{{0, 1, 2, 3, 5}, {4, 6, 7}}));
}

}  // namespace
}  // namespace clvideo
