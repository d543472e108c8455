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

}  // namespace
}  // namespace clvideo
