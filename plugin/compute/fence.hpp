#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "compute/counters.hpp"
#include "compute/device.hpp"
#include "compute/forking.hpp"

namespace clvideo {

class Fence;
struct LaneQueue;
using FencePtr = std::shared_ptr<Fence>;
using QueuePtr = std::shared_ptr<LaneQueue>;

// The commands that one queue runs for a frame. One thread adds them and flushes the queue; after
// that, or after promise(), any thread may wait.
class Fence final : private Watched {
 public:
  // With `timings`, the queue profiles, and the commands' times are added there when they end.
  explicit Fence(DevicePtr device, std::shared_ptr<Counters> timings = nullptr)
      : device_(std::move(device)), timings_(std::move(timings)) {}

  // Where the next command is to put its event.
  cl::Event* next_event(Phase phase = Phase::other);
  // The same for one that others will follow. Null where it needs none: an event is not free.
  cl::Event* inner_event(Phase phase = Phase::other);
  // The commands read what `input`'s wrote, so they fail if those did.
  void depend_on(FencePtr input) { inputs_.push_back(std::move(input)); }

  // The commands are to come through the device's SubmissionLine, and then fulfil() or abandon().
  // On a `lane`, those of a later fence on the same one need no barrier.
  void promise(const QueuePtr& lane);
  // The line may go on watching the fence, which therefore has to be waited for before it goes.
  void fulfil() noexcept;
  // The same, for commands that have no event and come before those of `later` in their queue.
  void fulfil_by(const Fence& later);
  // In a catch block, once the queue has finished. The fence fails with that exception.
  void abandon() noexcept;
  QueuePtr lane() const { return lane_.lock(); }

  bool is_empty() const { return commands_.empty(); }

  // While the line watches the fence, the next two ask no driver, and may see its end late.
  // The event to wait for, unless all has ended.
  std::optional<cl::Event> pending();
  // If so, wait() would return at once.
  bool has_ended();
  // Throws if it, or one that it depends on, is already known to have failed.
  void check();
  // Returns whether every command succeeded.
  bool wait() noexcept;
  // Waits, and throws if any command failed.
  void wait_for_success();

 private:
  struct Command {
    cl::Event event;
    Phase phase;
  };

  // Until it is free, the SubmissionLine makes the driver's calls for it.
  enum class State { promised, watched, free };

  bool poll() noexcept override;
  void let_go() noexcept override { become(State::free); }
  void become(State state) noexcept;
  void sleep_until(State state, std::condition_variable& reached) noexcept;
  std::exception_ptr outcome() noexcept;
  void look() noexcept;
  void await() noexcept;
  void block_until_ended() noexcept;
  void poll_until_ended() noexcept;
  void fail(cl_int status) noexcept;

  DevicePtr device_;
  std::shared_ptr<Counters> timings_;
  std::mutex mutex_;
  std::vector<Command> commands_;
  std::vector<FencePtr> inputs_;
  std::exception_ptr failure_;
  std::weak_ptr<LaneQueue> lane_;
  std::atomic<State> state_ = State::free;
  std::condition_variable enqueued_;
  std::condition_variable freed_;
  std::atomic<bool> commands_ended_ = false;
  std::atomic<bool> look_is_posted_ = false;
};

// When the calling thread last had to wait for a fence.
std::chrono::steady_clock::time_point& last_sleep_on_device();

// If it throws, the queue has finished, so nobody waits for ever on commands that never started.
void flush(const cl::CommandQueue& queue);

// If work is abandoned half enqueued, its commands end before anyone else gets at its memory.
class FinishOnFailure {
 public:
  explicit FinishOnFailure(const cl::CommandQueue& queue) : queue_(queue) {}
  ~FinishOnFailure() {
    if (std::uncaught_exceptions() > exceptions_) clFinish(queue_());
  }
  FinishOnFailure(const FinishOnFailure&) = delete;
  FinishOnFailure& operator=(const FinishOnFailure&) = delete;

 private:
  const cl::CommandQueue& queue_;
  int exceptions_ = std::uncaught_exceptions();
};

// Waits for commands on the device's service queue. Throws if it failed.
template <typename Enqueue>
void run_now(const DevicePtr& device, const Enqueue& enqueue) {
  check_not_forked();
  Fence fence(device);
  const FinishOnFailure guard(device->service_queue());
  enqueue(device->service_queue(), fence);
  flush(device->service_queue());
  fence.wait_for_success();
}

}  // namespace clvideo
