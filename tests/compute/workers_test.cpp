#include "compute/workers.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <thread>

namespace clvideo {
namespace {

TEST(Workers, RunEachPartOnceForEveryCallerAndLast) {
  std::mutex mutex;
  std::set<pid_t> threads;
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) {
    caller = std::jthread([&] {
      for (int parts = 0; parts < 60; ++parts) {
        std::vector<int> runs(parts);
        in_parallel(parts, 4, [&](int part) {
          ++runs[part];
          std::this_thread::sleep_for(std::chrono::microseconds(10));
          const std::lock_guard lock(mutex);
          threads.insert(gettid());
        });
        ASSERT_THAT(runs, testing::Each(1));
      }
    });
  }
  callers.clear();
  EXPECT_LE(threads.size(), 3 + 3 * 3);
  EXPECT_GE(threads.size(), 3 + std::min(1U, std::thread::hardware_concurrency() - 1));
}

TEST(Workers, HandAnExceptionToTheCaller) {
  EXPECT_THROW(in_parallel(50, 4,
                           [](int part) {
                             if (part % 7 == 6) throw std::bad_alloc();
                           }),
               std::bad_alloc);
}

TEST(HeadStarts, RunOnceWhoeverGetsThereFirst) {
  std::set<pid_t> threads;
  for (int delay = 0; delay < 100; ++delay) {
    int runs = 0;
    HeadStart work([&] {
      std::this_thread::sleep_for(std::chrono::microseconds(300));
      threads.insert(gettid());
      ++runs;
    });
    if (delay % 2 == 1) std::this_thread::sleep_for(std::chrono::microseconds(10 * delay));
    work.finish();
    ASSERT_EQ(runs, 1);
  }
  threads.erase(gettid());
  EXPECT_EQ(threads.empty(), std::thread::hardware_concurrency() == 1);
}

TEST(HeadStarts, ThatAreDroppedLeaveNoWorkHalfDone) {
  for (int delay = 0; delay < 20; ++delay) {
    int steps = 0;
    {
      const HeadStart work([&] {
        ++steps;
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        ++steps;
      });
      std::this_thread::sleep_for(std::chrono::microseconds(50 * delay));
    }
    ASSERT_NE(steps, 1);
  }
}

}  // namespace
}  // namespace clvideo
