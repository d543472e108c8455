#include "compute/submission_line.hpp"

namespace clvideo {

void SubmissionLine::Ticket::perform(std::unique_lock<std::mutex>& lock) noexcept {
  lock.unlock();
  try {
    (*work)();
  } catch (...) {
    error = std::current_exception();
  }
  lock.lock();
  done = true;
}

void SubmissionLine::run(const std::function<void()>& work) {
  Ticket ticket{&work};
  std::unique_lock lock(mutex_);
  if (busy_ || !waiting_.empty()) {
    if (!server_.joinable()) server_ = std::jthread(std::bind_front(&SubmissionLine::serve, this));
    waiting_.push_back(&ticket);
    ticket.called.wait(lock, [&] { return ticket.done; });
  } else {
    busy_ = true;
    ticket.perform(lock);
    busy_ = false;
    if (!waiting_.empty()) server_wanted_.notify_one();
  }
  if (ticket.error) std::rethrow_exception(ticket.error);
}

void SubmissionLine::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (server_wanted_.wait(lock, stop, [&] { return !busy_ && !waiting_.empty(); })) {
    Ticket& ticket = *waiting_.front();
    waiting_.pop_front();
    busy_ = true;
    ticket.perform(lock);
    busy_ = false;
    ticket.called.notify_one();
  }
}

}  // namespace clvideo
