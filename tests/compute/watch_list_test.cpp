#include "compute/watch_list.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "compute/posed_commands.hpp"

namespace clvideo {
namespace {

TEST(WatchList, LetsGoOfAllThatEndedInOrderAtOnce) {
  std::vector<PosedCommands> frames(5);
  WatchList list;
  for (PosedCommands& frame : frames) list.add(frame);
  for (int i = 0; i < 3; ++i) frames[i].has_ended = true;
  list.poll();
  for (int i = 0; i < 5; ++i) EXPECT_EQ(frames[i].times_let_go, i < 3 ? 1 : 0) << i;
  list.let_all_go();
  list.poll();
  for (const PosedCommands& frame : frames) EXPECT_EQ(frame.times_let_go, 1);
}

TEST(WatchList, SeesAnEndBehindSlowFramesWithTwoPollsATurn) {
  std::vector<PosedCommands> frames(100);
  WatchList list;
  for (PosedCommands& frame : frames) list.add(frame);
  frames[70].has_ended = true;
  for (int turn = 0; turn < 100; ++turn) list.poll();
  int polls = 0;
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(frames[i].times_let_go, i == 70 ? 1 : 0) << i;
    polls += frames[i].polls;
  }
  EXPECT_LE(polls, 2 * 100 + 1);
}

TEST(WatchList, CountsABatchUntilAllOfItHasEnded) {
  std::vector<PosedCommands> fences(3);
  WatchList list;
  list.add(fences[0]);
  list.add(fences[1]);
  list.begin_batch();
  list.begin_batch();
  list.add(fences[2]);
  EXPECT_EQ(list.batches(), 2);
  const std::vector<size_t> left{2, 1, 0};
  for (size_t i = 0; i < fences.size(); ++i) {
    fences[i].has_ended = true;
    list.poll();
    EXPECT_EQ(list.batches(), left[i]) << i;
  }
}

}  // namespace
}  // namespace clvideo
