#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "compute/counters.hpp"
#include "compute/device/device.hpp"
#include "compute/device/forking.hpp"

namespace clvideo {

class Fence;
struct LaneQueue;
using FencePtr = std::shared_ptr<Fence>;
using QueuePtr = std::shared_ptr<LaneQueue>;

// The commands that one queue runs for a frame. One thread adds them and flushes the queue; after
// that, or after promise(), any thread may wait.
//
// Whoever holds a fence also holds its device. The fence does not, because the device's own
// SubmissionThread holds fences.
class Fence : public std::enable_shared_from_this<Fence> {
 public:
  // With `timings`, the queue profiles, and the commands' times are added there when they end.
  explicit Fence(Device& device, std::shared_ptr<Counters> timings = nullptr)
      : device_(device), timings_(std::move(timings)) {}

  // Where the next command is to put its event.
  cl::Event* next_event(Phase phase = Phase::other);
  // The same for one that others will follow. Null where it needs none: an event is not free.
  cl::Event* inner_event(Phase phase = Phase::other);
  // The commands read what `input`'s wrote, so they fail if those did.
  void depend_on(FencePtr input) { inputs_.push_back(std::move(input)); }

  // The commands will be enqueued later, and then fulfil() or abandon() is called. With a `lane`,
  // those of a later fence on the same lane need no barrier.
  void promise(const QueuePtr& lane);
  // The commands are enqueued and flushed.
  void fulfil() noexcept;
  // In a catch block, once the queue has finished. The fence fails with that exception.
  void abandon() noexcept;
  QueuePtr lane() const { return lane_.lock(); }

  bool is_empty() const { return commands_.empty(); }

  // Once the poller has the fence, the next two ask no driver, and may see the end a little late.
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

  enum class State { promised, enqueued, ended };

  void become(State state) noexcept;
  template <typename Condition>
  void sleep_until(std::condition_variable& signal, const Condition& condition) noexcept;
  // Hands the fence to the SubmissionThread if the device is polled.
  void leave_to_poller() noexcept;
  // Asks the driver, and returns whether every command has ended.
  bool poll() noexcept;
  void block_until_ended() noexcept;
  std::exception_ptr outcome() noexcept;
  void fail(cl_int status) noexcept;

  Device& device_;
  std::shared_ptr<Counters> timings_;
  std::mutex mutex_;
  std::vector<Command> commands_;
  std::vector<FencePtr> inputs_;
  std::exception_ptr failure_;
  std::weak_ptr<LaneQueue> lane_;
  std::atomic<State> state_ = State::enqueued;
  std::atomic<bool> is_with_poller_ = false;
  std::condition_variable enqueued_;
  // Notified when the fence ends, or is enqueued with no poller, so that waiters must ask the
  // driver.
  std::condition_variable waiters_turn_;
};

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
  const auto fence = std::make_shared<Fence>(*device);
  const FinishOnFailure guard(device->service_queue());
  enqueue(device->service_queue(), *fence);
  flush(device->service_queue());
  fence->wait_for_success();
}

}  // namespace clvideo
