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
  add(new_work_, std::move(work));
}

void SubmissionThread::poll_until(std::function<bool()> has_ended) {
  add(new_polls_, std::move(has_ended));
}

// Each round runs the work that has gathered and then polls once, so a busy thread polls less.
void SubmissionThread::serve() {
  const auto has_news = [this] {
    return is_stopping_ || !new_work_.empty() || !new_polls_.empty();
  };
  std::vector<std::function<void()>> work;
  std::list<std::function<bool()>> polls;
  for (Clock::time_point last_activity;;) {
    std::unique_lock lock(mutex_);
    if (polls.empty()) {
      has_news_.wait(lock, has_news);
    } else {
      has_news_.wait_for(lock, pause_after(Clock::now() - last_activity), has_news);
    }
    if (is_stopping_) return;
    const bool had_news = has_news();
    work.swap(new_work_);
    polls.splice(polls.end(), new_polls_);
    lock.unlock();

    for (std::function<void()>& piece : work) std::exchange(piece, nullptr)();
    work.clear();
    const size_t ended = polls.remove_if([](const auto& has_ended) { return has_ended(); });
    if (had_news || ended > 0) last_activity = Clock::now();
  }
}

}  // namespace clvideo
