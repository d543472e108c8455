#include "compute/device/loader.hpp"

#include <dlfcn.h>

namespace clvideo {

const NewerCalls& newer_calls() {
#define LOOKED_UP(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_DEFAULT, #name))
  static const NewerCalls calls{LOOKED_UP(clSVMAlloc),
                                LOOKED_UP(clSVMFree),
                                LOOKED_UP(clEnqueueSVMMap),
                                LOOKED_UP(clEnqueueSVMUnmap),
                                LOOKED_UP(clEnqueueSVMMemFill),
                                LOOKED_UP(clSetKernelArgSVMPointer),
                                LOOKED_UP(clCreateBufferWithProperties)};
#undef LOOKED_UP
  return calls;
}

}  // namespace clvideo
