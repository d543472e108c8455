#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

namespace clvideo {

// The one thread that enqueues a discrete GPU's frames. If the device is polled, it also polls for
// their end.
//
// A driver serialises its callers anyway. Passing its lock from thread to thread costs a wake-up
// and a cold cache for each call, which halves the rate of a process with many pipelines.
//
// It is thread-safe. What it is given must not throw, own this object or wait for a Fence.
class SubmissionThread {
 public:
  SubmissionThread() = default;
  // Drops whatever has yet to run.
  ~SubmissionThread();
  SubmissionThread(const SubmissionThread&) = delete;
  SubmissionThread& operator=(const SubmissionThread&) = delete;

  // Runs `work` after all that was posted before it, and returns at once.
  void post(std::function<void()> work);
  // Calls `has_ended` between pieces of work, until it returns true.
  void poll_until(std::function<bool()> has_ended);

 private:
  template <typename List, typename Item>
  void add(List& list, Item item);
  void serve();

  std::mutex mutex_;
  std::condition_variable has_news_;
  std::deque<std::function<void()>> work_;
  std::list<std::function<bool()>> new_polls_;
  bool is_stopping_ = false;
  std::thread thread_;  // started when it is first needed
};

}  // namespace clvideo
