// What the ICD loader and the tests look up in the library that OPENCL_LAYERS names.
#include <algorithm>
#include <cstring>

#include "stages.hpp"

using namespace clvideo::layer;

#pragma GCC visibility push(default)
extern "C" {

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr && param_value_size < sizeof version) return CL_INVALID_VALUE;
  if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch,
                   cl_uint* num_entries_ret, const cl_icd_dispatch** layer_dispatch_ret) {
  static cl_icd_dispatch table;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof table / sizeof(void*));
  std::memcpy(&table, target_dispatch, *num_entries_ret * sizeof(void*));
  add_posing(table);
  add_posed_compiler(table);
  add_svm_checker(table);
  add_usm_checker(table);
  add_late_reads(table);
  add_host_pointers(table);
  add_external_memory(table);
  add_faults(table);
  add_census(table);
  *layer_dispatch_ret = &table;
  return CL_SUCCESS;
}

extern const Control clvideo_layer_control{inject_faults, first_victim, counted_calls,
                                           counted_references};
}
#pragma GCC visibility pop
