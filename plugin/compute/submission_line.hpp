#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace clvideo {

// Lets one thread at a time call the driver, in the order of asking: the caller's own if nobody is
// in the way, else a server's.
//
// A driver serialises its callers anyway. Passing its lock from thread to thread costs a wake-up
// and a cold cache for each call, which halves the rate of a process with many pipelines.
class SubmissionLine {
 public:
  using Work = std::function<void()>;

  // Returns when `work` has run, and throws what it threw.
  void run(const Work& work);
  // The next two take work that does not throw, and may return before it has run.
  // With `is_hurried` the caller has more to prepare, so the server takes it in any case.
  void start(Work work, bool is_hurried);
  // A brief call, which goes ahead of those who wait.
  void run_errand(Work errand);

 private:
  // Whether the line is the caller's, who is then to leave it.
  bool enter(std::unique_lock<std::mutex>& lock);
  void leave(std::unique_lock<std::mutex>& lock) noexcept;
  void join_queue(Work work, std::unique_lock<std::mutex>& lock);
  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::deque<Work> waiting_;
  std::vector<Work> errands_;
  bool busy_ = false;
  bool more_is_likely_ = false;
  // Hints for those who spin.
  std::atomic<bool> is_on_errands_ = false;
  std::atomic<unsigned> arrivals_ = 0;
  std::condition_variable_any server_wanted_;
  std::jthread server_;  // started when it is first needed
};

}  // namespace clvideo
