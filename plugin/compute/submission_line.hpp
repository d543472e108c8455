#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "compute/watch_list.hpp"

namespace clvideo {

// Lets one thread at a time call the driver, in the order of asking: the caller's own if nobody is
// in the way, else a server's.
//
// A driver serialises its callers anyway. Passing its lock from thread to thread costs a wake-up
// and a cold cache for each call, which halves the rate of a process with many pipelines. So while
// work comes fast the server stays awake and keeps the line, and polls for those who wait.
class SubmissionLine {
 public:
  using Work = std::function<void()>;

  // Returns when `work` has run, and throws what it threw.
  void run(const Work& work);
  // The next two take work that does not throw, and may return before it has run.
  // With `is_hurried` the caller has more to prepare, so the server takes it in any case.
  void start(Work work, bool is_hurried);
  // A brief call, which goes ahead of those who wait.
  void run_errand(Work errand) noexcept;

  // Whether the work of several streams is waiting, so that the line sets their rate.
  bool is_crowded() const { return is_crowded_; }
  // For work to call. False unless the server is staying awake, and so will poll `commands`.
  bool watch(Watched& commands) noexcept;

 private:
  using Clock = std::chrono::steady_clock;
  struct Waiting {
    Work work;
    bool keeps_server_awake = false;
  };

  void run_or_join_queue(Work work, bool is_for_server);
  // Whether the line is the caller's, who is then to leave it.
  bool enter(std::unique_lock<std::mutex>& lock);
  void leave(std::unique_lock<std::mutex>& lock) noexcept;
  void run_errands(std::unique_lock<std::mutex>& lock) noexcept;
  void run_timed(Work work) noexcept;
  void serve(const std::stop_token& stop);
  void stay(std::unique_lock<std::mutex>& lock) noexcept;
  bool is_device_behind() const;
  void let_device_catch_up() noexcept;

  std::mutex mutex_;
  std::deque<Waiting> waiting_;
  std::vector<Work> errands_;
  bool busy_ = false;
  // Hints for those who spin.
  std::atomic<bool> is_on_errands_ = false;
  std::atomic<unsigned> arrivals_ = 0;
  // Whether work has lately taken so much of the time that a thread for it pays.
  std::atomic<bool> is_loaded_ = false;
  std::atomic<bool> is_crowded_ = false;

  // These are for whoever has the line.
  Clock::time_point period_start_;
  Clock::duration worked_in_period_{};
  int pieces_in_period_ = 0;
  bool is_staying_ = false;
  WatchList watched_;

  std::condition_variable_any server_wanted_;
  std::jthread server_;  // started when it is first needed
};

}  // namespace clvideo
