#include "compute/submission_line.hpp"

#include <future>
#include <utility>

#include "compute/spin.hpp"

namespace clvideo {
namespace {

using namespace std::chrono_literals;

// After its last work, the server waits so long for more.
constexpr auto kStay = 200us;
// A line is loaded if it works for a third of such a period, on pieces that come within a stay of
// one another.
constexpr auto kLoadPeriod = 4ms;
// Three to five frames, with a fence for the upload and one for each element. They fill the bus,
// and more only slow it.
constexpr size_t kMostWatched = 10;
// A crowd's frames have fewer fences, but each is one batch: its last element flushes for all.
constexpr size_t kMostBatchesInCrowd = 4;
// What two chained elements can have waiting.
constexpr size_t kCrowd = 12;
// A device that ends nothing for so long is not working on small frames.
constexpr auto kLongestHold = 300us;

// The mutex is held for a few instructions, which are not worth a sleep.
void take(std::unique_lock<std::mutex>& lock) {
  spin_while(5us, [&] { return !lock.owns_lock() && !lock.try_lock(); });
  if (!lock.owns_lock()) lock.lock();
}

}  // namespace

void SubmissionLine::run(const Work& work) {
  const auto task = std::make_shared<std::packaged_task<void()>>(std::cref(work));
  std::future<void> result = task->get_future();
  run_or_join_queue([task] { (*task)(); }, false);
  result.get();
}

void SubmissionLine::start(Work work, bool is_hurried) {
  run_or_join_queue(std::move(work), is_hurried || is_loaded_);
}

void SubmissionLine::run_errand(Work errand) noexcept {
  std::unique_lock lock(mutex_, std::defer_lock);
  take(lock);
  try {
    errands_.push_back(std::move(errand));
  } catch (const std::bad_alloc&) {
    // Out of turn is only slower.
    lock.unlock();
    errand();  // NOLINT(bugprone-use-after-move): a push that fails takes nothing.
    return;
  }
  ++arrivals_;
  if (busy_ || !waiting_.empty()) return;
  busy_ = is_on_errands_ = true;
  leave(lock);
}

bool SubmissionLine::watch(Watched& commands) noexcept {
  try {
    if (is_staying_) watched_.add(commands);
    return is_staying_;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void SubmissionLine::run_or_join_queue(Work work, bool is_for_server) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (is_for_server) {
    take(lock);
  } else if (enter(lock)) {
    run_timed(std::move(work));
    take(lock);
    leave(lock);
    return;
  }
  if (!server_.joinable()) server_ = std::jthread(std::bind_front(&SubmissionLine::serve, this));
  waiting_.push_back({std::move(work), is_for_server});
  ++arrivals_;
  if (busy_) return;
  lock.unlock();
  server_wanted_.notify_one();
}

bool SubmissionLine::enter(std::unique_lock<std::mutex>& lock) {
  spin_while(20us, [&] { return is_on_errands_.load(); });
  take(lock);
  if (busy_ || !waiting_.empty()) return false;
  busy_ = true;
  lock.unlock();
  return true;
}

void SubmissionLine::leave(std::unique_lock<std::mutex>& lock) noexcept {
  // The server takes over those that come meanwhile, if it is wanted.
  for (run_errands(lock); !errands_.empty() && waiting_.empty();) run_errands(lock);
  busy_ = is_on_errands_ = false;
  if (!waiting_.empty()) server_wanted_.notify_one();
}

void SubmissionLine::run_errands(std::unique_lock<std::mutex>& lock) noexcept {
  if (errands_.empty()) return;
  std::vector<Work> errands = std::exchange(errands_, {});
  lock.unlock();
  for (const Work& errand : errands) errand();
  errands.clear();
  take(lock);
}

void SubmissionLine::run_timed(Work work) noexcept {
  const auto start = Clock::now();
  std::exchange(work, nullptr)();
  const auto end = Clock::now();
  worked_in_period_ += end - start;
  ++pieces_in_period_;
  const Clock::duration period = end - period_start_;
  if (period < kLoadPeriod) return;
  is_loaded_ = 3 * worked_in_period_ > period && pieces_in_period_ * kStay > period;
  period_start_ = end;
  worked_in_period_ = {};
  pieces_in_period_ = 0;
}

void SubmissionLine::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (server_wanted_.wait(lock, stop, [&] { return !busy_ && !waiting_.empty(); })) {
    busy_ = true;
    stay(lock);
    lock.unlock();
    watched_.let_all_go();
    take(lock);
    leave(lock);
  }
}

void SubmissionLine::stay(std::unique_lock<std::mutex>& lock) noexcept {
  for (Clock::time_point until; !waiting_.empty() || Clock::now() < until; take(lock)) {
    run_errands(lock);
    Waiting next;
    if (!waiting_.empty()) {
      next = std::move(waiting_.front());
      waiting_.pop_front();
    }
    const unsigned seen = arrivals_;
    const bool has_errands = !errands_.empty();
    is_crowded_ = waiting_.size() > kCrowd;
    lock.unlock();
    if (next.work) {
      let_device_catch_up();
      is_staying_ = next.keeps_server_awake || Clock::now() < until;
      watched_.begin_batch();
      const size_t watched_before = watched_.size();
      run_timed(std::move(next.work));
      is_staying_ = false;
      if (next.keeps_server_awake) until = Clock::now() + kStay;
      // In a crowd it is soon enough to poll when the list is full.
      if (is_crowded_ && watched_.size() > watched_before) continue;
    } else if (!has_errands) {
      spin_while(4us, [&] { return arrivals_ == seen; });
      if (arrivals_ != seen) continue;
    }
    watched_.poll();
  }
}

bool SubmissionLine::is_device_behind() const {
  return is_crowded_ ? watched_.batches() >= kMostBatchesInCrowd : watched_.size() >= kMostWatched;
}

void SubmissionLine::let_device_catch_up() noexcept {
  spin_while(kLongestHold, [&] {
    if (is_device_behind()) watched_.poll();
    return is_device_behind();
  });
  if (is_device_behind()) watched_.let_all_go();
}

}  // namespace clvideo
