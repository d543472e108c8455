/* An OpenCL layer for a driver that reports success, but runs only the first few kernels. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

enum { KERNELS_RUN = 4 };

static const cl_icd_dispatch* driver;
static cl_icd_dispatch layer;

static cl_int enqueue_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                             const size_t* offset, const size_t* global, const size_t* local,
                             cl_uint waits, const cl_event* wait_list, cl_event* event) {
  static int kernels;
  /* The first launch only finishes the build. */
  if (kernels++ > KERNELS_RUN)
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
