#include "compute/submission_line.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <span>
#include <thread>

#include "compute/posed_commands.hpp"
#include "compute/spin.hpp"

namespace clvideo {
namespace {

TEST(SubmissionLine, RunsEachPieceOnceAloneAndReturnsItsException) {
  SubmissionLine line;
  int total = 0;
  const auto submit_many = [&] {
    for (int round = 0; round < 500; ++round) {
      bool ran = false;
      const auto work = [&] {
        const int before = total;
        std::this_thread::yield();
        total = before + 1;
        ran = true;
        if (round % 2 == 1) throw std::out_of_range("odd");
      };
      if (round % 2 == 1) {
        EXPECT_THROW(line.run(work), std::out_of_range);
      } else {
        line.run(work);
      }
      EXPECT_TRUE(ran);
    }
  };
  std::vector<std::jthread> threads(20);
  for (std::jthread& thread : threads) thread = std::jthread(submit_many);
  threads.clear();
  EXPECT_EQ(total, 20 * 500);
}

TEST(SubmissionLine, KeepsTheOrderOfWhatIsStartedAndLosesNoErrand) {
  SubmissionLine line;
  std::vector<int> order;
  int errands = 0;
  std::jthread poller([&] {
    for (int i = 0; i < 2000; ++i) line.run_errand([&] { ++errands; });
  });
  for (int i = 0; i < 2000; ++i) line.start([&order, i] { order.push_back(i); }, i % 3 == 0);
  poller.join();
  // Errands go ahead of the second, if not of the first.
  line.run([] {});
  line.run([&] {
    EXPECT_EQ(errands, 2000);
    EXPECT_EQ(order.size(), 2000);
    EXPECT_TRUE(std::ranges::is_sorted(order));
  });
}

TEST(SubmissionLine, DoesNotKeepAHurriedCallerWaiting) {
  SubmissionLine line;
  std::atomic<bool> has_returned = false;
  line.start([&] { has_returned.wait(false); }, true);
  has_returned = true;
  has_returned.notify_one();
  bool has_run = false;
  line.run([&] { has_run = true; });
  EXPECT_TRUE(has_run);
}

TEST(SubmissionLine, WatchesNothingOnACallersThread) {
  PosedCommands frame;
  SubmissionLine line;
  bool is_watched = true;
  line.start([&] { is_watched = line.watch(frame); }, false);
  EXPECT_FALSE(is_watched);
}

TEST(SubmissionLine, PollsWhileItsServerIsAwakeAndLetsGoBeforeItSleeps) {
  for (const bool ends : {true, false}) {
    PosedCommands frame;
    frame.has_ended = ends;
    {
      SubmissionLine line;
      line.start([&] { EXPECT_TRUE(line.watch(frame)); }, true);
      frame.times_let_go.wait(0);
    }
    EXPECT_TRUE(ends ? frame.polls == 1 : frame.polls > 0) << frame.polls;
    EXPECT_EQ(frame.times_let_go, 1);
  }
}

// Has `fill` start its work while the server is held up, and returns when all of it has run.
void run_as_backlog(SubmissionLine& line, const std::function<void()>& fill) {
  std::atomic<bool> is_filled = false;
  line.start([&] { is_filled.wait(false); }, true);
  fill();
  is_filled = true;
  is_filled.notify_one();
  line.run([] {});
}

TEST(SubmissionLine, PollsThroughABacklogThatAddsNothingToWatch) {
  PosedCommands frame;
  frame.has_ended = true;
  SubmissionLine line;
  run_as_backlog(line, [&] {
    line.start([&] { line.watch(frame); }, true);
    line.start([] {}, false);
    for (int i = 0; i < 50; ++i) line.start([&] { EXPECT_EQ(frame.times_let_go, 1); }, false);
  });
}

TEST(SubmissionLine, HoldsWorkBackForTheDeviceButNotForEver) {
  std::vector<PosedCommands> stuck(30);
  SubmissionLine line;
  run_as_backlog(line, [&] {
    for (PosedCommands& frame : stuck) {
      const auto submit = [&] {
        if (&frame - stuck.data() >= 10) {
          EXPECT_EQ((&frame - 10)->times_let_go, 1);
        }
        line.watch(frame);
      };
      line.start(submit, true);
    }
  });
  EXPECT_GT(stuck.front().polls, 0);
}

TEST(SubmissionLine, KeepsFourFramesOfACrowdInFlightHoweverManyFencesEachHas) {
  constexpr size_t frames = 20;
  for (const size_t fences : {1, 2, 5}) {
    std::vector<PosedCommands> stuck(frames * fences);
    size_t most_in_flight = 0;
    SubmissionLine line;
    run_as_backlog(line, [&] {
      for (size_t frame = 0; frame < frames; ++frame) {
        const auto submit = [&, frame] {
          const auto so_far = std::span(stuck).first((frame + 1) * fences);
          for (PosedCommands& fence : so_far.last(fences)) line.watch(fence);
          const size_t pending = std::ranges::count_if(
              so_far, [](const PosedCommands& fence) { return fence.times_let_go == 0; });
          most_in_flight = std::max(most_in_flight, pending / fences);
        };
        line.start(submit, true);
      }
      for (int i = 0; i < 20; ++i) line.start([] {}, false);
    });
    EXPECT_EQ(most_in_flight, 4) << fences;
  }
}

bool server_takes_one_of(int pieces, std::chrono::microseconds each) {
  SubmissionLine line;
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> done = 0;
  bool was_on_server = false;
  for (int piece = 0; piece < pieces && !was_on_server; ++piece) {
    const auto work = [&] {
      spin_while(each, [] { return true; });
      was_on_server = std::this_thread::get_id() != caller;
      ++done;
    };
    line.start(work, false);
    while (done == piece) std::this_thread::yield();
  }
  return was_on_server;
}

TEST(SubmissionLine, GivesItsServerWorkThatFillsTheTimeOnlyIfItComesOften) {
  EXPECT_TRUE(server_takes_one_of(100'000, std::chrono::microseconds(50)));
  EXPECT_FALSE(server_takes_one_of(20, std::chrono::milliseconds(1)));
}

}  // namespace
}  // namespace clvideo
