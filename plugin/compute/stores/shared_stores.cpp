#include "compute/stores/shared_stores.hpp"

namespace clvideo {

std::byte* HandoverStore::to_host(HostAccess /*access*/) {
  if (mapped_ == nullptr) {
    memory();
    if (excludes_device_while_mapped()) wait_for_readers();
    blank_ = false;
    Counters uncounted;
    download_now(uncounted);
  }
  return static_cast<std::byte*>(mapped_);
}

Location HandoverStore::to_device(const cl::CommandQueue& queue, DeviceAccess /*access*/,
                                  Fence& fence) {
  Location location = memory();
  if (mapped_ != nullptr) enqueue_unmap(queue, mapped_, fence);
  mapped_ = nullptr;
  if (blank_) enqueue_clear(queue, location, size(), fence);
  blank_ = false;
  return location;
}

void HandoverStore::start_download(const cl::CommandQueue& queue, Fence& fence,
                                   Counters& /*counters*/) {
  if (mapped_ == nullptr && !blank_) mapped_ = enqueue_map(queue, fence);
}

void HandoverStore::retire() noexcept {
  wait_until_idle();
  if (mapped_ == nullptr) return;
  try {
    run_now(device(), [&](auto& queue, Fence& fence) { enqueue_unmap(queue, mapped_, fence); });
  } catch (...) {
    return;  // Freeing the memory ends its mapping too.
  }
}

SvmStore::~SvmStore() {
  retire();
  if (data_ != nullptr) clSVMFree(device()->context()(), data_);
}

Location SvmStore::memory() {
  if (data_ == nullptr) {
    const cl_svm_mem_flags flags =
        CL_MEM_READ_WRITE | (is_fine_grained() ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
    data_ = clSVMAlloc(device()->context()(), flags, round_up(size(), kStoreGranule), 0);
    if (data_ == nullptr) throw opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
  }
  return SvmMemory{data_};
}

void* SvmStore::enqueue_map(const cl::CommandQueue& queue, Fence& fence) {
  if (is_fine_grained()) return data_;
  check(clEnqueueSVMMap(queue(), CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, data_, size(), 0, nullptr,
                        &(*fence.next_event(Phase::download))()),
        "clEnqueueSVMMap");
  return data_;
}

void SvmStore::enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) {
  if (is_fine_grained()) return;
  check(clEnqueueSVMUnmap(queue(), data, 0, nullptr, &(*fence.next_event())()),
        "clEnqueueSVMUnmap");
}

MappedStore::MappedStore(DevicePtr device, std::span<std::byte> host, HostAccess host_access,
                         HostRanges::Claim claim)
    : HandoverStore(std::move(device), host.size()), claim_(std::move(claim)) {
  const bool read_only = host_access == HostAccess::read;
  buffer_ = cl::Buffer(this->device()->context(),
                       CL_MEM_USE_HOST_PTR | (read_only ? CL_MEM_READ_ONLY : CL_MEM_READ_WRITE),
                       host.size(), host.data());
  if (read_only) map_flags_ = CL_MAP_READ;
  keep_contents();
}

MappedStore::~MappedStore() {
  retire();
}

Location MappedStore::memory() {
  if (buffer_() == nullptr) {
    buffer_ = cl::Buffer(device()->context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                         round_up(size(), kStoreGranule));
  }
  return buffer_;
}

void* MappedStore::enqueue_map(const cl::CommandQueue& queue, Fence& fence) {
  return queue.enqueueMapBuffer(buffer_, CL_FALSE, map_flags_, 0, size(), nullptr,
                                fence.next_event(Phase::download));
}

void MappedStore::enqueue_unmap(const cl::CommandQueue& queue, void* data, Fence& fence) {
  queue.enqueueUnmapMemObject(buffer_, data, nullptr, fence.next_event());
}

}  // namespace clvideo
