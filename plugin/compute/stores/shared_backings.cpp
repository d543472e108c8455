#include "compute/stores/shared_backings.hpp"

#include <cstdlib>

#include "compute/device/loader.hpp"

namespace clvideo {
namespace {

cl::Buffer buffer_over_new_pages(const cl::Context& context, size_t size) {
  std::unique_ptr<void, decltype(&std::free)> pages(
      std::aligned_alloc(kSharingAlignment, round_up(size, kSharingAlignment)), std::free);
  if (!pages) throw opencl_error(CL_OUT_OF_HOST_MEMORY, "allocating a frame");
  cl::Buffer buffer(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                    round_up(size, kSharingAlignment), pages.get());
  // An application may hold the buffer for longer than the frame.
  buffer.setDestructorCallback([](cl_mem, void* unused) { std::free(unused); }, pages.get());
  std::ignore = pages.release();
  return buffer;
}

}  // namespace

Location HandoverBacking::enqueue_to_device(const cl::CommandQueue& queue, DeviceAccess /*access*/,
                                            Fence& fence) {
  Location location = memory();
  if (mapped_ != nullptr) enqueue_unmap(queue, mapped_, fence);
  mapped_ = nullptr;
  if (blank_) enqueue_clear(queue, location, size(), fence);
  blank_ = false;
  return location;
}

Transfer HandoverBacking::begin_download(Counters& /*counters*/) {
  return [this](const cl::CommandQueue& queue, Fence& fence) {
    mapped_ = enqueue_map(queue, fence);
    blank_ = false;
  };
}

void HandoverBacking::end_mapping() noexcept {
  if (mapped_ == nullptr) return;
  try {
    run_now(device(), [&](auto& queue, Fence& fence) { enqueue_unmap(queue, mapped_, fence); });
  } catch (...) {
    return;  // Freeing the memory ends its mapping too.
  }
}

SvmBacking::~SvmBacking() {
  end_mapping();
  if (data_ != nullptr) newer_calls().svm_free(device()->context()(), data_);
}

Location SvmBacking::memory() {
  if (data_ == nullptr) {
    const cl_svm_mem_flags flags =
        CL_MEM_READ_WRITE | (is_fine_grained() ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
    data_ =
        newer_calls().svm_alloc(device()->context()(), flags, round_up(size(), kStoreGranule), 0);
    if (data_ == nullptr) throw opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
  }
  return SvmMemory{data_};
}

void* SvmBacking::enqueue_map(const cl::CommandQueue& queue, Fence& fence) {
  if (is_fine_grained()) return data_;
  check(newer_calls().svm_map(queue(), CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, data_, size(), 0,
                              nullptr, &(*fence.next_event(Phase::download))()),
        "clEnqueueSVMMap");
  return data_;
}

void SvmBacking::enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) {
  if (is_fine_grained()) return;
  check(newer_calls().svm_unmap(queue(), data, 0, nullptr, &(*fence.next_event())()),
        "clEnqueueSVMUnmap");
}

UsmBacking::UsmBacking(DevicePtr device, size_t size)
    : device_(std::move(device)),
      data_(device_->host_usm().allocate(device_->context()(), nullptr,
                                         round_up(size, kStoreGranule), 0, nullptr)) {
  if (data_ == nullptr) throw opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clHostMemAllocINTEL");
}

MappedBacking::MappedBacking(DevicePtr device, std::span<std::byte> host, HostRanges::Claim claim)
    : HandoverBacking(std::move(device), host.size()),
      claim_(std::move(claim)),
      buffer_(this->device()->context(), CL_MEM_USE_HOST_PTR | CL_MEM_READ_WRITE, host.size(),
              host.data()) {
  keep_contents();
}

Location MappedBacking::memory() {
  if (buffer_() == nullptr) {
    buffer_ = device()->info().quirks.shares_only_host_pointers
                  ? buffer_over_new_pages(device()->context(), size())
                  : cl::Buffer(device()->context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                               round_up(size(), kStoreGranule));
  }
  return buffer_();
}

void* MappedBacking::enqueue_map(const cl::CommandQueue& queue, Fence& fence) {
  return queue.enqueueMapBuffer(buffer_, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, size(), nullptr,
                                fence.next_event(Phase::download));
}

void MappedBacking::enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) {
  queue.enqueueUnmapMemObject(buffer_, data, nullptr, fence.next_event());
}

BorrowedBacking::BorrowedBacking(const DevicePtr& device, std::span<std::byte> host,
                                 HostRanges::Claim claim)
    : host_(host),
      claim_(std::move(claim)),
      buffer_(device->context(), CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, host.size(), host.data()) {
}

std::byte* BorrowedBacking::open_on_host(HostAccess access) {
  if (access == HostAccess::write) refilled_ = true;
  return host_.data();
}

Location BorrowedBacking::enqueue_to_device(const cl::CommandQueue& queue, DeviceAccess access,
                                            Fence& fence) {
  invariant(access == DeviceAccess::fetch, "borrowed memory is only fetched");
  // Writing a buffer from its own host pointer is OpenCL's way to say so. It is free if they share.
  if (refilled_) {
    queue.enqueueWriteBuffer(buffer_, CL_FALSE, 0, host_.size(), host_.data(), nullptr,
                             fence.next_event());
  }
  refilled_ = false;
  return buffer_();
}

}  // namespace clvideo
