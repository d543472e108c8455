#include "compute/host/workers.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "compute/host/cores.hpp"

namespace clvideo {
namespace {

// Threads take parts one at a time, so one that wakes late holds nobody up.
struct Batch {
  const std::function<void(int)>& work;
  int parts;
  std::atomic<int> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  int helpers_at_work = 0;
  std::condition_variable helpers_left;

  void take_parts() noexcept {
    try {
      for (int part = next++; part < parts; part = next++) work(part);
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  }
};

class Workers {
 public:
  // Never destroyed, because its threads sleep until the process ends.
  static Workers& shared() {
    static auto& workers = *new Workers;
    return workers;
  }

  void call(Batch& batch, int helpers) {
    helpers = std::min(helpers, most_workers_);
    std::unique_lock lock(mutex_);
    try {
      for (; workers_ < std::min(static_cast<int>(calls_.size()) + busy_ + helpers, most_workers_);
           ++workers_)
        std::thread(&Workers::serve, this).detach();
    } catch (const std::system_error&) {
      // The caller does whatever nobody else does.
      helpers = std::min(helpers, workers_);
    }
    calls_.insert(calls_.end(), helpers, &batch);
    lock.unlock();
    for (int helper = 0; helper < helpers; ++helper) called_.notify_one();
  }

  void dismiss(Batch& batch) {
    std::unique_lock lock(mutex_);
    std::erase(calls_, &batch);
    batch.helpers_left.wait(lock, [&] { return batch.helpers_at_work == 0; });
  }

 private:
  [[noreturn]] void serve() {
    // It would inherit the cores of whichever thread happened to start it.
    sched_setaffinity(0, sizeof cores_, &cores_);
    std::unique_lock lock(mutex_);
    for (;;) {
      called_.wait(lock, [&] { return !calls_.empty(); });
      Batch& batch = *calls_.front();
      calls_.pop_front();
      ++batch.helpers_at_work;
      ++busy_;
      lock.unlock();
      batch.take_parts();
      lock.lock();
      --busy_;
      if (--batch.helpers_at_work == 0) batch.helpers_left.notify_one();
    }
  }

  const cpu_set_t cores_ = cores_of_process();
  const int most_workers_ =
      std::max(0, std::min(CPU_COUNT(&cores_), cpu_quota().value_or(CPU_SETSIZE)) - 1);
  std::mutex mutex_;
  std::condition_variable called_;
  std::deque<Batch*> calls_;
  int workers_ = 0;
  int busy_ = 0;
};

}  // namespace

void in_parallel(int parts, int most_threads, const std::function<void(int)>& work) {
  Batch batch{work, parts};
  Workers::shared().call(batch, std::max(0, std::min(parts, most_threads) - 1));
  batch.take_parts();
  Workers::shared().dismiss(batch);
  if (batch.failure) std::rethrow_exception(batch.failure);
}

}  // namespace clvideo
