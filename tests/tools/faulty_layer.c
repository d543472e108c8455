/* An OpenCL layer for a driver that reports success and does wrong.
 *
 * CLVIDEO_FAULTS holds "tires", to run only the first few kernels, or words such as "skips:slide",
 * "crashes:slide" and "hangs:slide", which name a kernel. */
#define _POSIX_C_SOURCE 200809L
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { KERNELS_RUN = 4 };

static const cl_icd_dispatch* driver;
static cl_icd_dispatch layer;

static bool has_word(const char* word) {
  const char* faults = getenv("CLVIDEO_FAULTS");
  return faults != NULL && strstr(faults, word) != NULL;
}

static bool has_fault(const char* fault, cl_kernel kernel) {
  char name[64] = "";
  char word[96];
  driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  // NOLINTNEXTLINE(clang-analyzer-security.*): glibc has no snprintf_s
  snprintf(word, sizeof word, "%s:%s", fault, name);
  return has_word(word);
}

static void crash(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(SIGSEGV, SIG_DFL);
  raise(SIGSEGV);
}

/* Brings the program's deadline forward, if it has one, so that the test need not wait. */
static void hang(void) {
  if (alarm(1) == 0) exit(EXIT_FAILURE);
  for (;;) pause();
}

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t* offset, const size_t* global, const size_t* local,
                             cl_uint waits, const cl_event* wait_list, cl_event* event) {
  static int kernels;
  if (has_fault("crashes", kernel)) crash();
  if (has_fault("hangs", kernel)) hang();
  /* The first launch only finishes the build. */
  if (has_fault("skips", kernel) || (has_word("tires") && kernels++ > KERNELS_RUN))
    return driver->clEnqueueMarkerWithWaitList(queue, waits, wait_list, event);
  return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits,
                                        wait_list, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value_size >= sizeof(cl_layer_api_version))
    *(cl_layer_api_version*)param_value = CL_LAYER_API_VERSION_100;
  if (param_value_size_ret != NULL) *param_value_size_ret = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  driver = target_dispatch;
  layer.clEnqueueNDRangeKernel = enqueue_kernel;
  const cl_uint entries = sizeof layer / sizeof(void*);
  *num_entries_ret = entries < num_entries ? entries : num_entries;
  *layer_dispatch_ret = &layer;
  return CL_SUCCESS;
}
