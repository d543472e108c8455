// The OpenCL functions that the layer counts and can fail.
#pragma once

// clang-format off
#define CLVIDEO_WORK_COMMANDS(X) \
  X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) \
  X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clEnqueueCopyBufferRect) \
  X(clEnqueueFillBuffer) X(clEnqueueReadImage) X(clEnqueueWriteImage) X(clEnqueueCopyImage) \
  X(clEnqueueCopyBufferToImage) X(clEnqueueCopyImageToBuffer) X(clEnqueueSVMMemFill) \
  X(clEnqueueSVMMemcpy)

#define CLVIDEO_MAP_COMMANDS(X) \
  X(clEnqueueMapBuffer) X(clEnqueueMapImage) X(clEnqueueUnmapMemObject) X(clEnqueueSVMMap) \
  X(clEnqueueSVMUnmap)

#define CLVIDEO_CREATIONS(X) \
  X(clCreateContext) X(clCreateCommandQueue) X(clCreateCommandQueueWithProperties) \
  X(clCreateBuffer) X(clCreateSubBuffer) X(clCreateImage) X(clCreateImage2D) \
  X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clCreateKernel) \
  X(clCreateUserEvent) X(clSVMAlloc) X(clCreateBufferWithProperties)

#define CLVIDEO_OTHER_CALLS(X) \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) \
  X(clGetContextInfo) X(clGetCommandQueueInfo) X(clGetSupportedImageFormats) X(clBuildProgram) \
  X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clGetKernelWorkGroupInfo) X(clSetKernelArg) \
  X(clSetKernelArgSVMPointer) X(clGetEventInfo) X(clGetEventProfilingInfo) X(clWaitForEvents) \
  X(clFlush) X(clFinish) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList)

#define CLVIDEO_ALL_CALLS(X) \
  CLVIDEO_WORK_COMMANDS(X) CLVIDEO_MAP_COMMANDS(X) CLVIDEO_CREATIONS(X) CLVIDEO_OTHER_CALLS(X)
// clang-format on

// Sends a call through `function`, which takes its name, the next function and the arguments.
#define CLVIDEO_HOOK(table, call, function) \
  intercept<&cl_icd_dispatch::call>(        \
      table, [](auto next, auto... all) { return function(#call, next, all...); });
