#include "compute/queues/submission_thread.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <set>

namespace clvideo {
namespace {

void wait_for_what_is_posted(SubmissionThread& thread) {
  std::promise<void> done;
  thread.post([&] { done.set_value(); });
  done.get_future().wait();
}

TEST(SubmissionThread, RunsEachCallersWorkInOrderAndAllOnOneThread) {
  SubmissionThread thread;
  std::array<std::vector<int>, 4> orders;
  std::set<std::thread::id> runners;
  std::vector<std::jthread> callers;
  callers.reserve(orders.size());
  for (std::vector<int>& order : orders) {
    callers.emplace_back([&] {
      for (int i = 0; i < 500; ++i) {
        thread.post([&, i] {
          order.push_back(i);
          runners.insert(std::this_thread::get_id());
        });
      }
    });
  }
  callers.clear();
  wait_for_what_is_posted(thread);
  EXPECT_EQ(runners.size(), 1);
  for (const std::vector<int>& order : orders) {
    EXPECT_EQ(order.size(), 500);
    EXPECT_TRUE(std::ranges::is_sorted(order));
  }
}

TEST(SubmissionThread, PollsUntilTheEndThoughAnEarlierFrameIsStuck) {
  int polls = 0;
  std::promise<void> ended;
  SubmissionThread thread;
  thread.poll_until([] { return false; });
  thread.poll_until([&] {
    if (++polls == 50) ended.set_value();
    return polls >= 50;
  });
  ended.get_future().wait();
  for (int round = 0; round < 3; ++round) wait_for_what_is_posted(thread);
  EXPECT_EQ(polls, 50);
}

TEST(SubmissionThread, PollsPastAStuckFrameThoughItNeverRunsOutOfWork) {
  std::promise<void> polled;
  std::function<void()> again;
  std::atomic<bool> goes_on = true;
  SubmissionThread thread;
  again = [&] {
    if (goes_on) thread.post(again);
  };
  for (int stream = 0; stream < 3; ++stream) thread.post(again);
  thread.poll_until([] { return false; });
  thread.poll_until([&] {
    polled.set_value();
    return true;
  });
  EXPECT_EQ(polled.get_future().wait_for(std::chrono::seconds(20)), std::future_status::ready);
  goes_on = false;
  wait_for_what_is_posted(thread);
}

}  // namespace
}  // namespace clvideo
