#include "compute/stores/store.hpp"

namespace clvideo {

Store::Store(DevicePtr device, size_t size, std::unique_ptr<Backing> backing,
             std::shared_ptr<Counters> counters)
    : device_(std::move(device)),
      size_(size),
      counters_(std::move(counters)),
      backing_(std::move(backing)) {}

std::byte* Store::map(HostAccess access) {
  const auto lock = lock_for_use();
  ordering_.wait_for_content();
  if (access == HostAccess::write || (backing_->is_exclusive() && !backing_->is_on_host()))
    ordering_.wait_for_reads();
  backing_->allocate_on_host();
  if (!backing_->is_on_host()) {
    const cl::CommandQueue& queue = device_->service_queue();
    const FinishOnFailure guard(queue);
    download(queue, std::make_shared<Fence>(*device_), *counters_);
    ordering_.wait_for_content();
  }
  std::byte* data = backing_->open_on_host(access);
  ++host_users_;
  return data;
}

std::byte* Store::map_scrap() {
  const std::lock_guard lock(mutex_);
  scrap_.resize(size_);
  ++host_users_;
  return scrap_.data();
}

bool Store::is_scrapped() {
  const std::lock_guard lock(mutex_);
  return !scrap_.empty();
}

void Store::unmap() noexcept {
  --host_users_;
}

bool Store::is_on_device() {
  const std::lock_guard lock(mutex_);
  return backing_->is_on_device() && !(backing_->is_exclusive() && host_users_ > 0);
}

bool Store::is_idle() {
  const std::lock_guard lock(mutex_);
  return ordering_.is_idle();
}

QueuePtr Store::writing_queue() {
  const std::lock_guard lock(mutex_);
  return ordering_.writing_queue();
}

void Store::allocate_on_host() {
  const std::lock_guard lock(mutex_);
  backing_->allocate_on_host();
}

void Store::prefetch(const cl::CommandQueue& queue, const FencePtr& download, Counters& counters) {
  const auto lock = lock_for_use();
  ordering_.pass_failures_to(*download);
  if (backing_->is_on_host()) return;
  backing_->allocate_on_host();
  ordering_.enqueue_barrier(queue, backing_->is_exclusive(), *download);
  this->download(queue, download, counters);
}

void Store::download(const cl::CommandQueue& queue, const FencePtr& fence, Counters& counters) {
  try {
    backing_->begin_download(counters)(queue, *fence);
  } catch (...) {
    clFinish(queue());
    fence->abandon();
    ordering_.add_transfer(fence);
    throw;
  }
  record_transfer(queue, fence);
}

std::optional<Store::Lease> Store::lease(const cl::CommandQueue& queue, DeviceAccess access,
                                         Fence& fence) {
  Lease lease(*this, access, lock_for_use(!writes(access)));
  if (host_users_ > 0 && (backing_->is_exclusive() || writes(access))) return std::nullopt;
  if (backing_->must_arrive_first()) ordering_.wait_for_writes();
  // Each reader acquires external memory, and to acquire it twice is undefined.
  ordering_.enqueue_barrier(queue, writes(access) || backing_->external() != nullptr, fence);
  if (writes(access)) {
    lease.location_ = backing_->enqueue_to_device(queue, access, fence);
  } else {
    // Readers on other queues have to wait for this unmap or upload too.
    const auto transfer = std::make_shared<Fence>(*device_);
    lease.location_ = backing_->enqueue_to_device(queue, access, *transfer);
    record_transfer(queue, transfer);
  }
  return lease;
}

Transfer Store::Lease::begin_download(Counters& counters) {
  invariant(access_ == DeviceAccess::overwrite, "only its maker downloads a frame under a lease");
  return store_->backing_->begin_download(counters);
}

void Store::end_loan(DeviceAccess access, const FencePtr& fence) {
  const std::lock_guard lock(mutex_);
  --loans(access);
  loan_ended_.notify_all();
  if (!fence->is_empty()) record(access, fence);
}

std::unique_lock<std::mutex> Store::lock_for_use(bool reads_on_device) {
  check_not_forked();
  std::unique_lock lock(mutex_);
  const auto may_go_on = [&] { return write_loans_ == 0 && (reads_on_device || read_loans_ == 0); };
  // The limit turns a thread that waits for itself into an error.
  if (!loan_ended_.wait_for(lock, std::chrono::seconds(5), may_go_on)) {
    throw Error(
        Failure::settings,
        "The frame is still lent to the application's kernels. Call gst_clvideo_access_end() "
        "before mapping or pushing it.");
  }
  if (!scrap_.empty()) throw opencl_error(CL_MAP_FAILURE, "an earlier map of this frame");
  return lock;
}

void Store::record(DeviceAccess access, const FencePtr& fence) {
  if (access == DeviceAccess::overwrite) {
    ordering_.add_overwrite(fence);
  } else if (access == DeviceAccess::update) {
    ordering_.add_update(fence);
  } else {
    ordering_.add_read(fence);
  }
}

void Store::record_transfer(const cl::CommandQueue& queue, const FencePtr& commands) {
  if (commands->is_empty()) return;
  ordering_.add_transfer(commands);
  flush(queue);
}

}  // namespace clvideo
