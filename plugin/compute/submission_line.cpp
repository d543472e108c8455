#include "compute/submission_line.hpp"

#include <chrono>
#include <future>
#include <utility>

#include "compute/spin.hpp"

namespace clvideo {
namespace {

using namespace std::chrono_literals;

// The mutex is held for a few instructions, which are not worth a sleep.
void take(std::unique_lock<std::mutex>& lock) {
  spin_while(5us, [&] { return !lock.owns_lock() && !lock.try_lock(); });
  if (!lock.owns_lock()) lock.lock();
}

}  // namespace

bool SubmissionLine::enter(std::unique_lock<std::mutex>& lock) {
  spin_while(20us, [&] { return is_on_errands_.load(); });
  take(lock);
  if (busy_ || !waiting_.empty()) return false;
  busy_ = true;
  lock.unlock();
  return true;
}

void SubmissionLine::leave(std::unique_lock<std::mutex>& lock) noexcept {
  take(lock);
  while (!errands_.empty()) {
    std::vector<Work> errands = std::exchange(errands_, {});
    lock.unlock();
    for (const Work& errand : errands) errand();
    errands.clear();
    take(lock);
    // The server takes over those that have come since.
    if (!waiting_.empty()) break;
  }
  busy_ = is_on_errands_ = false;
  if (!waiting_.empty()) server_wanted_.notify_one();
}

void SubmissionLine::join_queue(Work work, std::unique_lock<std::mutex>& lock) {
  if (!server_.joinable()) server_ = std::jthread(std::bind_front(&SubmissionLine::serve, this));
  waiting_.push_back(std::move(work));
  ++arrivals_;
  lock.unlock();
  server_wanted_.notify_one();
}

void SubmissionLine::run(const Work& work) {
  const auto task = std::make_shared<std::packaged_task<void()>>(std::cref(work));
  std::future<void> result = task->get_future();
  start([task] { (*task)(); }, false);
  result.get();
}

void SubmissionLine::start(Work work, bool is_hurried) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (is_hurried) {
    take(lock);
    more_is_likely_ = true;
  } else if (enter(lock)) {
    work();
    leave(lock);
    return;
  }
  join_queue(std::move(work), lock);
}

void SubmissionLine::run_errand(Work errand) {
  std::unique_lock lock(mutex_, std::defer_lock);
  take(lock);
  errands_.push_back(std::move(errand));
  if (busy_ || !waiting_.empty()) return;
  busy_ = is_on_errands_ = true;
  lock.unlock();
  leave(lock);
}

void SubmissionLine::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (server_wanted_.wait(lock, stop, [&] { return !busy_ && !waiting_.empty(); })) {
    Work work = std::move(waiting_.front());
    waiting_.pop_front();
    busy_ = true;
    lock.unlock();
    std::exchange(work, nullptr)();
    leave(lock);
    if (!waiting_.empty() || !std::exchange(more_is_likely_, false)) continue;
    const unsigned seen = arrivals_;
    lock.unlock();
    spin_while(100us, [&] { return arrivals_ == seen; });
    spin_while(20us, [&] { return is_on_errands_.load(); });
    take(lock);
  }
}

}  // namespace clvideo
