#include "compute/fence.hpp"

#include <chrono>
#include <thread>

namespace clvideo {
namespace {

// A query that fails leaves the command's fate unknown, so it waits the slow way and reports that.
cl_int status_of(const cl::Event& event) noexcept {
  cl_int status = CL_QUEUED;
  const cl_int query =
      clGetEventInfo(event(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return query == CL_SUCCESS ? status : clWaitForEvents(1, &event());
}

// NVIDIA's clWaitForEvents spins on a core and its callbacks come 20 ms late, so GPUs are polled.
cl_int await(const cl::Event& event, DeviceKind kind) noexcept {
  using namespace std::chrono_literals;
  if (is_forked()) return CL_INVALID_OPERATION;
  if (kind == DeviceKind::cpu) clWaitForEvents(1, &event());
  // Each poll takes a lock in the driver that submitting needs, so a crowd polls less often.
  static std::atomic<int> waiters = 0;
  ++waiters;
  const auto start = std::chrono::steady_clock::now();
  cl_int status = CL_QUEUED;
  while ((status = status_of(event)) > CL_COMPLETE) {
    const std::chrono::nanoseconds waited = std::chrono::steady_clock::now() - start;
    const std::chrono::nanoseconds pause = waited / 32 + 5us + 30us * std::max(0, waiters - 2);
    std::this_thread::sleep_for(std::min<std::chrono::nanoseconds>(pause, 1ms));
  }
  --waiters;
  return status;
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

std::optional<cl::Event> Fence::pending() {
  const std::lock_guard lock(mutex_);
  if (commands_.empty() || status_of(commands_.back().event) <= CL_COMPLETE) return std::nullopt;
  return commands_.back().event;
}

bool Fence::has_ended() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const auto is_over = [](const Command& each) { return status_of(each.event) <= CL_COMPLETE; };
  return lock && std::all_of(commands_.rbegin(), commands_.rend(), is_over) &&
         std::ranges::all_of(inputs_, &Fence::has_ended);
}

bool Fence::wait() noexcept {
  // Outside the lock, so that pending() does not wait too.
  if (const std::optional<cl::Event> last = pending()) await(*last, device_->info().kind);
  const std::lock_guard lock(mutex_);
  conclude();
  return failure_ == CL_SUCCESS;
}

void Fence::wait_for_success() {
  if (!wait()) throw opencl_error(failure_, "a queued command");
}

void Fence::conclude() noexcept {
  // The last command can succeed after an earlier one failed.
  for (const auto& [event, phase] : commands_) {
    cl_int status = status_of(event);
    if (status > CL_COMPLETE) status = await(event, device_->info().kind);
    if (status != CL_COMPLETE) {
      failure_ = status;
      device_->mark_lost();
    } else if (timings_ && phase != Phase::other) {
      timings_->nanoseconds[static_cast<size_t>(phase)] += duration_of(event);
    }
  }
  for (const FencePtr& input : inputs_) {
    if (!input->wait()) failure_ = input->failure_;
  }
  commands_.clear();
  inputs_.clear();
}

}  // namespace clvideo
