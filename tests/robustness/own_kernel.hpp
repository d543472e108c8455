#pragma once

#include "compute/device/opencl.hpp"
#include "gst/clvideo/clvideo.hpp"

namespace clvideo::test {

// An application's queue and kernel, which inverts bytes in place.
struct OwnKernel {
  explicit OwnKernel(const gst::clvideo::Context& shared)
      : context(shared.opencl_context(), true),
        queue(context, cl::Device(shared.opencl_device(), true)),
        kernel(cl::Program(context,
                           "kernel void invert(global uchar* p) { p[get_global_id(0)] ^= 255; }",
                           true),
               "invert") {}

  void invert(void* svm, size_t size) {
    clSetKernelArgSVMPointer(kernel(), 0, svm);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, size, 1);
  }

  void invert(const gst::clvideo::Access& access, size_t size) {
    if (access->svm != nullptr) return invert(access->svm, size);
    kernel.setArg(0, cl::Buffer(access->buffer, true));
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, size, 1);
  }

  cl::Context context;
  cl::CommandQueue queue;
  cl::Kernel kernel;
};

}  // namespace clvideo::test
