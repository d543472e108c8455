#include "compute/queues/submission_thread.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

namespace clvideo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// The longer a frame has taken, the less a late answer matters.
Clock::duration pause_after(Clock::duration quiet) {
  return std::min<Clock::duration>(quiet / 32, 1ms);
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
    // Frames mostly end in order, so while work is waiting it stops at the first that has not.
    for (auto poll = polls.begin(); poll != polls.end();) {
      if ((*poll)()) {
        poll = polls.erase(poll);
        is_active = true;
      } else if (has_more_work) {
        break;
      } else {
        ++poll;
      }
    }
    if (is_active) last_activity = Clock::now();
  }
}

}  // namespace clvideo
