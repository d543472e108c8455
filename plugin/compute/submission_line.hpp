#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace clvideo {

// Lets one thread at a time enqueue: the caller's own if nobody is in the way, else a server's.
//
// A driver serialises its callers anyway. Passing its lock from thread to thread costs a wake-up
// and a cold cache for each call, which halves the rate of a process with many pipelines.
class SubmissionLine {
 public:
  // Returns when `work` has run, and throws what it threw.
  void run(const std::function<void()>& work);

 private:
  struct Ticket {
    const std::function<void()>* work;
    bool done = false;
    std::exception_ptr error;
    std::condition_variable called;

    void perform(std::unique_lock<std::mutex>& lock) noexcept;
  };

  void serve(const std::stop_token& stop);

  std::mutex mutex_;
  std::deque<Ticket*> waiting_;
  bool busy_ = false;
  std::condition_variable_any server_wanted_;
  std::jthread server_;  // started by the first caller who has to wait
};

}  // namespace clvideo
