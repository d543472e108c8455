#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>

namespace clvideo {

// Lets one thread at a time enqueue, and has it do the work of those that arrive meanwhile.
//
// A driver serialises its callers anyway. Passing its lock from thread to thread costs a wake-up
// and a cold cache for each call, which halves the rate of a process with many pipelines.
class SubmissionLine {
 public:
  // Returns when `work` has run, on this thread or another, and throws what it threw.
  void run(const std::function<void()>& work);

 private:
  struct Ticket {
    const std::function<void()>* work;
    bool done = false;
    bool must_serve = false;
    std::exception_ptr error;
    std::condition_variable called;
  };

  void serve(std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::deque<Ticket*> waiting_;
  bool being_served_ = false;
};

}  // namespace clvideo
