#pragma once

#include "compute/device/opencl.hpp"

namespace clvideo {

// The ICD loader's functions from after OpenCL 1.2. Linking to them would keep the library from
// loading beside an older loader, so they are looked up, and are null there.
struct NewerCalls {
  decltype(&clSVMAlloc) svm_alloc;
  decltype(&clSVMFree) svm_free;
  decltype(&clEnqueueSVMMap) svm_map;
  decltype(&clEnqueueSVMUnmap) svm_unmap;
  decltype(&clEnqueueSVMMemFill) svm_fill;
  decltype(&clSetKernelArgSVMPointer) set_svm_argument;
  decltype(&clCreateBufferWithProperties) create_buffer_with_properties;
};
const NewerCalls& newer_calls();

}  // namespace clvideo
