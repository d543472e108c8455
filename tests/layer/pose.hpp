// The text of CLVIDEO_LAYER_POSE: words joined by commas. Semicolons part one device's pose from
// the next's, in the order that the drivers list them; the last serves for the rest.
#pragma once

#include "intercept.hpp"

namespace clvideo::layer {

struct Pose {
  bool discrete = false;
  bool integrated = false;
  bool cpu = false;
  bool opencl12 = false;
  bool no_svm = false;
  bool no_images = false;
  bool external = false;       // imports memory by descriptor, and has an address on the PCI bus
  bool few_formats = false;    // four channels only, which is all that OpenCL 1.2 demands
  bool little_memory = false;  // 16 MiB, 4 MiB in one piece, and images up to 1024x1024
  bool read_only_formats = false;  // kernels can write only images of four channels
  bool small_groups = false;       // no kernel runs in groups of over 24
  bool tiny_groups = false;        // or of over 4
  bool embedded = false;           // no 64-bit types
  bool coarse_sampler = false;     // blends at sixteenths only
  bool copies_host = false;        // keeps a copy of what CL_MEM_USE_HOST_PTR points to
  bool unpinnable = false;         // refuses that flag
  bool nvidia = false;
  bool intel = false;
  bool amd_card = false;
  bool amd_apu = false;

  bool is_gpu() const { return discrete || integrated; }
  // A failed command fails no other, and polling an event shows the host none of its results.
  bool is_unforgiving() const { return is_gpu() && !nvidia; }
  bool has_strict_svm() const { return is_gpu() && !opencl12 && !no_svm; }
};

const Pose& pose_of(cl_device_id device);
const Pose& pose_of(const cl_icd_dispatch& driver, cl_context context);
const Pose& pose_of(const cl_icd_dispatch& driver, cl_command_queue queue);
size_t position_of(cl_device_id device);
bool any_pose_has(bool Pose::*trait);

}  // namespace clvideo::layer
