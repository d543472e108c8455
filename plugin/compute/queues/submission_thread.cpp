#include "compute/queues/submission_thread.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace clvideo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr Clock::duration kLongestPause = 1ms;

// The longer a frame has taken, the less a late answer matters.
Clock::duration pause_after(Clock::duration quiet) {
  return std::min(quiet / 32, kLongestPause);
}

}  // namespace

SubmissionThread::~SubmissionThread() {
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  has_news_.notify_one();
  if (thread_.joinable()) thread_.join();
}

template <typename List, typename Item>
void SubmissionThread::add(List& list, Item item) {
  {
    const std::lock_guard lock(mutex_);
    if (!thread_.joinable()) thread_ = std::thread(&SubmissionThread::serve, this);
    list.push_back(std::move(item));
  }
  has_news_.notify_one();
}

void SubmissionThread::post(std::function<void()> work) {
  add(work_, std::move(work));
}

void SubmissionThread::poll_until(std::function<bool()> has_ended) {
  add(new_polls_, std::move(has_ended));
}

void SubmissionThread::serve() {
  const auto has_news = [this] { return is_stopping_ || !work_.empty() || !new_polls_.empty(); };
  std::list<std::function<bool()>> polls;
  Clock::time_point last_full_poll;
  for (Clock::time_point last_activity;;) {
    std::unique_lock lock(mutex_);
    if (polls.empty()) {
      has_news_.wait(lock, has_news);
    } else {
      has_news_.wait_for(lock, pause_after(Clock::now() - last_activity), has_news);
    }
    if (is_stopping_) return;
    bool is_active = has_news();
    std::function<void()> work;
    if (!work_.empty()) {
      work = std::move(work_.front());
      work_.pop_front();
    }
    const bool has_more_work = !work_.empty();
    polls.splice(polls.end(), new_polls_);
    lock.unlock();

    if (work) std::exchange(work, nullptr)();
    // Frames mostly end in order, so while work is waiting it seldom looks past the first that has
    // not.
    const Clock::time_point now = Clock::now();
    const bool polls_all = !has_more_work || now - last_full_poll > kLongestPause;
    if (polls_all) last_full_poll = now;
    for (auto poll = polls.begin(); poll != polls.end();) {
      if ((*poll)()) {
        poll = polls.erase(poll);
        is_active = true;
      } else if (!polls_all) {
        break;
      } else {
        ++poll;
      }
    }
    if (is_active) last_activity = now;
  }
}

}  // namespace clvideo
