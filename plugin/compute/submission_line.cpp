#include "compute/submission_line.hpp"

namespace clvideo {

void SubmissionLine::run(const std::function<void()>& work) {
  Ticket ticket{&work};
  std::unique_lock lock(mutex_);
  waiting_.push_back(&ticket);
  if (being_served_) ticket.called.wait(lock, [&] { return ticket.done || ticket.must_serve; });
  if (!ticket.done) serve(lock);
  if (ticket.error) std::rethrow_exception(ticket.error);
}

void SubmissionLine::serve(std::unique_lock<std::mutex>& lock) {
  // The server has a stream of its own to get back to.
  constexpr int longest_shift = 16;
  being_served_ = true;
  for (int served = 0; served < longest_shift && !waiting_.empty(); ++served) {
    Ticket& ticket = *waiting_.front();
    waiting_.pop_front();
    lock.unlock();
    try {
      (*ticket.work)();
    } catch (...) {
      ticket.error = std::current_exception();
    }
    lock.lock();
    ticket.done = true;
    ticket.called.notify_one();
  }
  being_served_ = !waiting_.empty();
  if (being_served_) {
    waiting_.front()->must_serve = true;
    waiting_.front()->called.notify_one();
  }
}

}  // namespace clvideo
