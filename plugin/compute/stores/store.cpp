#include "compute/stores/store.hpp"

namespace clvideo {
namespace {

bool writes(DeviceAccess access) {
  return access == DeviceAccess::update || access == DeviceAccess::overwrite;
}

}  // namespace

std::byte* Store::map(HostAccess access) {
  const auto lock = lock_for_use();
  if (writer_) writer_->wait_for_success();
  writer_.reset();
  if (access == HostAccess::write) wait_for_readers();
  std::byte* data = to_host(access);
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

void Store::reclaim() {
  const std::lock_guard lock(mutex_);
  wait_until_idle();
  writer_.reset();
  to_host(HostAccess::write);
}

bool Store::is_on_device() {
  const std::lock_guard lock(mutex_);
  return device_is_current() && !(excludes_device_while_mapped() && host_users_ > 0);
}

bool Store::is_idle() {
  const std::lock_guard lock(mutex_);
  const auto busy = [](const FencePtr& fence) { return fence && fence->pending(); };
  return !busy(writer_) && std::ranges::none_of(readers_, busy);
}

FencePtr Store::prefetch(const cl::CommandQueue& queue, std::shared_ptr<Counters> timings,
                         Counters& counters) {
  const auto lock = lock_for_use();
  order_after(queue, excludes_device_while_mapped());
  const auto download = std::make_shared<Fence>(device_, std::move(timings));
  start_download(queue, *download, counters);
  enqueue_as_writer(queue, download);
  return writer_;
}

std::optional<Store::Lease> Store::lease(const cl::CommandQueue& queue, DeviceAccess access,
                                         Fence& fence) {
  Lease lease(*this, access, lock_for_use());
  if (host_users_ > 0 && (excludes_device_while_mapped() || writes(access))) return std::nullopt;
  order_after(queue, writes(access));
  if (writes(access)) {
    if (writer_ && access == DeviceAccess::update) fence.depend_on(writer_);
    lease.location_ = to_device(queue, access, fence);
  } else {
    // Readers on other queues have to wait for this unmap or upload too.
    const auto preparation = std::make_shared<Fence>(device_);
    lease.location_ = to_device(queue, access, *preparation);
    enqueue_as_writer(queue, preparation);
    if (writer_) fence.depend_on(writer_);
  }
  return lease;
}

void Store::Lease::commit(const FencePtr& fence) {
  std::vector<FencePtr>& readers = store_->readers_;
  if (writes(access_)) {
    store_->writer_ = fence;
    readers.clear();
  } else {
    std::erase_if(readers, [](const FencePtr& reader) { return !reader->pending(); });
    readers.push_back(fence);
  }
}

void Store::end_loan(DeviceAccess access, const FencePtr& fence) {
  Lease lease(*this, access, std::unique_lock(mutex_));
  if (writer_) fence->depend_on(writer_);
  lease.commit(fence);
  --loans_;
  loan_ended_.notify_all();
}

std::unique_lock<std::mutex> Store::lock_for_use() {
  std::unique_lock lock(mutex_);
  // The limit turns a thread that waits for itself into an error.
  if (!loan_ended_.wait_for(lock, std::chrono::seconds(5), [&] { return loans_ == 0; })) {
    throw Error(
        Failure::settings,
        "The frame is still lent to the application's kernels. Call gst_clvideo_access_end() "
        "before mapping or pushing it.");
  }
  if (!scrap_.empty()) throw opencl_error(CL_MAP_FAILURE, "an earlier map of this frame");
  return lock;
}

void Store::enqueue_as_writer(const cl::CommandQueue& queue, const FencePtr& commands) {
  if (commands->is_empty()) return;
  if (writer_) commands->depend_on(writer_);
  writer_ = commands;
  flush(queue);
}

void Store::order_after(const cl::CommandQueue& queue, bool readers_too) {
  std::vector<cl::Event> events;
  const auto add = [&](const FencePtr& fence) {
    if (auto event = fence->pending()) events.push_back(std::move(*event));
  };
  if (writer_) add(writer_);
  if (readers_too) std::ranges::for_each(readers_, add);
  if (!events.empty()) queue.enqueueBarrierWithWaitList(&events);
}

void Store::download_now(Counters& counters) {
  const cl::CommandQueue& queue = device_->service_queue();
  const auto download = std::make_shared<Fence>(device_);
  const FinishOnFailure guard(queue);
  start_download(queue, *download, counters);
  enqueue_as_writer(queue, download);
  download->wait_for_success();
}

void Store::wait_until_idle() noexcept {
  if (writer_) writer_->wait();
  wait_for_readers();
}

void Store::wait_for_readers() noexcept {
  for (const FencePtr& reader : readers_) reader->wait();
  readers_.clear();
}

void enqueue_clear(const cl::CommandQueue& queue, const Location& location, size_t size,
                   Fence& fence) {
  const cl_uint16 zeros{};
  static_assert(sizeof zeros == kStoreGranule);
  size = round_up(size, kStoreGranule);
  if (const auto* svm = std::get_if<SvmMemory>(&location)) {
    check(clEnqueueSVMMemFill(queue(), svm->data, &zeros, sizeof zeros, size, 0, nullptr,
                              &(*fence.next_event())()),
          "clEnqueueSVMMemFill");
  } else {
    queue.enqueueFillBuffer(std::get<cl::Buffer>(location), zeros, 0, size, nullptr,
                            fence.next_event());
  }
}

}  // namespace clvideo
