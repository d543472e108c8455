#include "compute/queues/fence.hpp"

#include <utility>

namespace clvideo {
namespace {

// A call that was refused may not have waited. Twice refused, the device has gone.
cl_int wait_for(const cl::Event& event) noexcept {
  const cl_int status = clWaitForEvents(1, &event());
  const bool has_waited =
      status == CL_SUCCESS || status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return has_waited ? status : clWaitForEvents(1, &event());
}

// A query that fails leaves the command's fate unknown, so it waits the slow way and reports that.
cl_int status_of(const cl::Event& event) noexcept {
  cl_int status = CL_QUEUED;
  const cl_int query =
      clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return query == CL_SUCCESS ? status : wait_for(event);
}

// With no memory for the message, that is the failure.
std::exception_ptr failure_of(cl_int status) noexcept {
  try {
    throw opencl_error(status, "a queued command");
  } catch (...) {
    return std::current_exception();
  }
}

cl_ulong duration_of(const cl::Event& event) noexcept {
  cl_ulong start = 0;
  cl_ulong end = 0;
  const auto read = [&](cl_profiling_info moment, cl_ulong& time) {
    return clGetEventProfilingInfo(event(), moment, sizeof time, &time, nullptr) == CL_SUCCESS;
  };
  const bool known = read(CL_PROFILING_COMMAND_START, start) && read(CL_PROFILING_COMMAND_END, end);
  return known ? end - start : 0;
}

}  // namespace

void flush(const cl::CommandQueue& queue) {
  const cl_int status = clFlush(queue());
  if (status != CL_SUCCESS) clFinish(queue());
  check(status, "clFlush");
}

cl::Event* Fence::next_event(Phase phase) {
  return &commands_.emplace_back(Command{{}, phase}).event;
}

cl::Event* Fence::inner_event(Phase phase) {
  return timings_ || !device_.info().quirks.last_event_reports_all ? next_event(phase) : nullptr;
}

void Fence::promise(const QueuePtr& lane) {
  lane_ = lane;
  state_ = State::promised;
}

void Fence::fulfil() noexcept {
  const bool is_empty = commands_.empty();
  leave_to_poller();
  become(is_empty ? State::ended : State::enqueued);
}

void Fence::abandon() noexcept {
  {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    commands_.clear();
  }
  become(State::ended);
}

void Fence::become(State state) noexcept {
  {
    const std::lock_guard lock(mutex_);
    state_ = std::max<State>(state_, state);
  }
  enqueued_.notify_all();
  if (state == State::ended || !is_with_poller_) waiters_turn_.notify_all();
}

template <typename Condition>
void Fence::sleep_until(std::condition_variable& signal, const Condition& condition) noexcept {
  if (state_ == State::ended) return;
  std::unique_lock lock(mutex_);
  signal.wait(lock, condition);
}

void Fence::leave_to_poller() noexcept {
  if (!device_.info().quirks.is_polled || is_with_poller_) return;
  const std::lock_guard lock(mutex_);
  if (is_with_poller_ || commands_.empty()) return;
  try {
    device_.submission_thread().poll_until([self = shared_from_this()] { return self->poll(); });
    is_with_poller_ = true;
  } catch (const std::exception&) {
    return;  // With no memory or no thread, waiters ask the driver themselves.
  }
}

std::optional<cl::Event> Fence::pending() {
  sleep_until(enqueued_, [&] { return state_ != State::promised; });
  if (!is_with_poller_) poll();
  const std::lock_guard lock(mutex_);
  if (commands_.empty()) return std::nullopt;
  return commands_.back().event;
}

bool Fence::has_ended() {
  if (state_ == State::enqueued && !is_with_poller_) poll();
  if (state_ != State::ended) return false;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock && std::ranges::all_of(inputs_, &Fence::has_ended);
}

void Fence::check() {
  std::unique_lock lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  const std::vector<FencePtr> inputs = inputs_;
  lock.unlock();
  for (const FencePtr& input : inputs) input->check();
}

bool Fence::wait() noexcept {
  return !outcome();
}

void Fence::wait_for_success() {
  if (const std::exception_ptr failure = outcome()) std::rethrow_exception(failure);
}

std::exception_ptr Fence::outcome() noexcept {
  if (state_ != State::ended && is_forked()) return failure_of(CL_INVALID_OPERATION);
  if (state_ == State::enqueued) leave_to_poller();
  sleep_until(waiters_turn_, [&] {
    return state_ == State::ended || (state_ == State::enqueued && !is_with_poller_);
  });
  if (state_ != State::ended) block_until_ended();
  std::unique_lock lock(mutex_);
  std::exception_ptr failure;
  // By index, because a copy would allocate, and another waiter may clear them meanwhile.
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const FencePtr input = inputs_[i];
    // Unlocked, so that looking does not wait too.
    lock.unlock();
    if (std::exception_ptr earlier = input->outcome()) failure = std::move(earlier);
    lock.lock();
  }
  inputs_.clear();
  if (failure) failure_ = failure;
  return failure_;
}

// Intel's driver notices a hang only in a wait, and may leave the command's status as it was.
void Fence::block_until_ended() noexcept {
  while (const std::optional<cl::Event> last = pending()) {
    const cl_int status = wait_for(*last);
    if (status == CL_SUCCESS || status_of(*last) < CL_COMPLETE) continue;
    const std::lock_guard lock(mutex_);
    if (commands_.empty() || commands_.back().event != *last) continue;
    fail(status);
    commands_.pop_back();
  }
}

bool Fence::poll() noexcept {
  if (state_ == State::ended) return true;
  std::unique_lock lock(mutex_);
  // A query orders no memory. Only a wait makes results visible, and one on the last command
  // serves for all.
  bool is_ordered = device_.info().quirks.is_polled;
  // The last command can succeed after an earlier one failed.
  for (; !commands_.empty(); commands_.pop_back()) {
    const auto& [event, phase] = commands_.back();
    cl_int status = status_of(event);
    if (status > CL_COMPLETE) return false;
    if (!std::exchange(is_ordered, true)) {
      const cl_int waited = wait_for(event);
      if (status == CL_COMPLETE) status = waited;
    }
    if (status != CL_COMPLETE) {
      fail(status);
    } else if (timings_ && phase != Phase::other) {
      timings_->nanoseconds[static_cast<size_t>(phase)] += duration_of(event);
    }
  }
  lock.unlock();
  become(State::ended);
  return true;
}

void Fence::fail(cl_int status) noexcept {
  failure_ = failure_of(status);
  device_.mark_lost();
}

}  // namespace clvideo
