// The layer's jobs, in order from the driver to the program.
#pragma once

#include "control.hpp"
#include "intercept.hpp"

namespace clvideo::layer {

// Makes devices look and refuse as CLVIDEO_LAYER_POSE says.
void add_posing(cl_icd_dispatch& table);
// The same for what their compilers make of a kernel.
void add_posed_compiler(cl_icd_dispatch& table);
// Gives devices that pose as GPUs a coarse-grained SVM that aborts the program on any misuse.
void add_svm_checker(cl_icd_dispatch& table);
// The same for Intel's host USM, on a driver that has it.
void add_usm_checker(cl_icd_dispatch& table);
// Keeps what an unforgiving device has read from the host until the program waits for it.
void add_late_reads(cl_icd_dispatch& table);
// Copies or refuses host pointers, as the pose says.
void add_host_pointers(cl_icd_dispatch& table);
// Gives devices that pose as `external` imports by descriptor.
void add_external_memory(cl_icd_dispatch& table);

void add_faults(cl_icd_dispatch& table);
void inject_faults(const Faults& faults);
std::string first_victim();

void add_census(cl_icd_dispatch& table);
Tally counted_calls();
Tally counted_references();

}  // namespace clvideo::layer
