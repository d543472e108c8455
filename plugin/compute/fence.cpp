#include "compute/fence.hpp"

#include <chrono>
#include <thread>
#include <utility>

#include "compute/spin.hpp"

namespace clvideo {
namespace {

using namespace std::chrono_literals;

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

std::chrono::steady_clock::time_point& last_sleep_on_device() {
  thread_local std::chrono::steady_clock::time_point time;
  return time;
}

void flush(const cl::CommandQueue& queue) {
  const cl_int status = clFlush(queue());
  if (status != CL_SUCCESS) clFinish(queue());
  check(status, "clFlush");
}

cl::Event* Fence::next_event(Phase phase) {
  return &commands_.emplace_back(Command{{}, phase}).event;
}

cl::Event* Fence::inner_event(Phase phase) {
  return timings_ || !device_->info().quirks.failures_spread ? next_event(phase) : nullptr;
}

void Fence::promise(const QueuePtr& lane) {
  lane_ = lane;
  state_ = State::promised;
}

void Fence::fulfil() noexcept {
  commands_ended_ = commands_.empty();
  const bool is_watched =
      !commands_ended_ && device_->info().quirks.is_polled && device_->submissions().watch(*this);
  become(is_watched ? State::watched : State::free);
}

void Fence::fulfil_by(const Fence& later) {
  invariant(!later.is_empty(), "a frame's last command has an event");
  commands_.push_back({later.commands_.back().event, Phase::other});
  fulfil();
}

bool Fence::poll() noexcept {
  look();
  return commands_ended_;
}

// A waiter takes the mutex before it returns, and so cannot destroy this in the middle.
void Fence::become(State state) noexcept {
  const std::lock_guard lock(mutex_);
  state_ = state;
  enqueued_.notify_all();
  if (state == State::free) freed_.notify_all();
}

void Fence::sleep_until(State state, std::condition_variable& reached) noexcept {
  if (state_ >= state) return;
  last_sleep_on_device() = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  reached.wait(lock, [&] { return state_ >= state; });
}

void Fence::abandon() noexcept {
  {
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    commands_.clear();
  }
  become(State::free);
}

std::optional<cl::Event> Fence::pending() {
  sleep_until(State::watched, enqueued_);
  if (state_ == State::free) look();
  const std::lock_guard lock(mutex_);
  if (commands_.empty()) return std::nullopt;
  return commands_.back().event;
}

bool Fence::has_ended() {
  if (state_ != State::free) return false;
  look();
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock && commands_ended_ && std::ranges::all_of(inputs_, &Fence::has_ended);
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
  if ((state_ != State::free || !commands_ended_) && is_forked())
    return failure_of(CL_INVALID_OPERATION);
  await();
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

void Fence::await() noexcept {
  sleep_until(State::free, freed_);
  if (commands_ended_) return;
  if (device_->info().quirks.is_polled) {
    poll_until_ended();
  } else {
    block_until_ended();
  }
}

// Intel's driver notices a hang only in a wait, and may leave the command's status as it was.
void Fence::block_until_ended() noexcept {
  while (const std::optional<cl::Event> last = pending()) {
    last_sleep_on_device() = std::chrono::steady_clock::now();
    const cl_int status = wait_for(*last);
    if (status == CL_SUCCESS || status_of(*last) < CL_COMPLETE) continue;
    const std::lock_guard lock(mutex_);
    if (commands_.empty() || commands_.back().event != *last) continue;
    fail(status);
    commands_.pop_back();
  }
}

// NVIDIA's clWaitForEvents spins on a core and its callbacks come 20 ms late. A poll that met a
// submission in the driver's lock would cost both a sleep, so it gets in line.
void Fence::poll_until_ended() noexcept {
  static std::atomic<int> waiters = 0;
  ++waiters;
  const auto start = std::chrono::steady_clock::now();
  // The errand points to this, so the one who sent it stays until it has run.
  bool has_sent = false;
  const auto is_over = [&] { return commands_ended_ && !(has_sent && look_is_posted_); };
  while (!is_over()) {
    if (!commands_ended_ && !look_is_posted_.exchange(true)) {
      has_sent = true;
      // It is small enough to be held with no allocation.
      device_->submissions().run_errand([this] {
        look();
        look_is_posted_ = false;
      });
      // Its turn comes after one submission, which ends sooner than a sleep would.
      if (waiters <= 2) spin_while(80us, [&] { return look_is_posted_.load(); });
      if (is_over()) break;
    }
    // Polls take the driver's time, so a crowd polls less often.
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::nanoseconds waited = now - start;
    const std::chrono::nanoseconds pause = waited / 32 + 5us + 30us * std::max(0, waiters - 2);
    last_sleep_on_device() = now;
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(pause, 1ms));
  }
  --waiters;
}

void Fence::look() noexcept {
  if (commands_ended_) return;
  const std::lock_guard lock(mutex_);
  // A poll orders nothing: only a wait makes the results visible, and one on the last serves for
  // all.
  bool is_ordered = device_->info().quirks.is_polled;
  // The last command can succeed after an earlier one failed.
  for (; !commands_.empty(); commands_.pop_back()) {
    const auto& [event, phase] = commands_.back();
    cl_int status = status_of(event);
    if (status > CL_COMPLETE) return;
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
  commands_ended_ = true;
}

void Fence::fail(cl_int status) noexcept {
  failure_ = failure_of(status);
  device_->mark_lost();
}

}  // namespace clvideo
