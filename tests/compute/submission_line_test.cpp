#include "compute/submission_line.hpp"

#include <gtest/gtest.h>

#include <thread>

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

}  // namespace
}  // namespace clvideo
