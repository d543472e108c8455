#include "compute/stores/backing.hpp"

#include "compute/device/loader.hpp"

namespace clvideo {

void enqueue_clear(const cl::CommandQueue& queue, const Location& location, size_t size,
                   Fence& fence) {
  const cl_uint16 zeros{};
  static_assert(sizeof zeros == kStoreGranule);
  size = round_up(size, kStoreGranule);
  if (const auto* svm = std::get_if<SvmMemory>(&location)) {
    check(newer_calls().svm_fill(queue(), svm->data, &zeros, sizeof zeros, size, 0, nullptr,
                                 &(*fence.next_event())()),
          "clEnqueueSVMMemFill");
  } else {
    queue.enqueueFillBuffer(cl::Buffer(std::get<cl_mem>(location), true), zeros, 0, size, nullptr,
                            fence.next_event());
  }
}

}  // namespace clvideo
