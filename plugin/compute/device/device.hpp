#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "compute/counters.hpp"
#include "compute/device/device_choice.hpp"
#include "compute/device/extensions.hpp"
#include "compute/device/opencl.hpp"
#include "compute/launch/program_key.hpp"
#include "compute/queues/submission_thread.hpp"
#include "compute/stores/host_ranges.hpp"

namespace clvideo {

struct BuiltProgram {
  cl::Program program;
  size_t largest_group;  // that its tiling was chosen for, which may be below the device's
};

// A context and its programs, shared by every element and thread that uses the device.
class Device {
 public:
  // The process's one Device for what `wanted` selects. It is kept, because making a context takes
  // a quarter of a second.
  static std::shared_ptr<Device> open(std::string_view wanted);

  Device(cl::Context context, cl::Device handle);

  const DeviceInfo& info() const { return info_; }
  const cl::Context& context() const { return context_; }
  const cl::Device& handle() const { return handle_; }
  // For maps and transfers that the host waits for at once.
  const cl::CommandQueue& service_queue() const { return service_queue_; }
  // The thread enqueues frames that cross a bus. Others are enqueued under the mutex.
  SubmissionThread& submission_thread() { return submission_thread_; }
  std::mutex& submission_mutex() { return submission_mutex_; }
  HostRanges& host_ranges() { return host_ranges_; }
  const HostUsm& host_usm() const { return host_usm_; }
  const ExternalMemory& external_memory() const { return external_memory_; }

  bool imports_memory() const { return external_memory_.acquire != nullptr; }
  bool imports_from(const std::optional<PciAddress>& gpu) const {
    return imports_memory() && gpu && gpu == info_.pci_address;
  }
  bool reads_images_of(const cl::ImageFormat& format) const;
  bool writes_images_of(const cl::ImageFormat& format) const;
  // Throws an Error that names the limit if the device cannot hold this much in one piece.
  void check_allocation(size_t bytes, std::string_view purpose) const;

  // For an image parameter that has no other. All share it, because changing one costs a launch.
  cl_mem blank_image();

  // These call their function the first time that anyone asks.
  BuiltProgram program(const ProgramKey& key, const std::function<BuiltProgram()>& make);
  bool has_fine_sampler(const std::function<bool()>& try_it);

  // After a command fails, a context may be beyond use. open() then makes another.
  void mark_lost() { lost_ = true; }
  bool is_lost() const { return lost_; }

 private:
  struct Build {
    std::mutex mutex;
    std::optional<BuiltProgram> program;
  };

  cl::Context context_;
  cl::Device handle_;
  DeviceInfo info_;
  HostUsm host_usm_;
  ExternalMemory external_memory_;
  cl::CommandQueue service_queue_;
  std::vector<cl::ImageFormat> readable_formats_;
  std::vector<cl::ImageFormat> writable_formats_;
  std::mutex submission_mutex_;
  HostRanges host_ranges_;
  std::mutex builds_mutex_;
  std::map<ProgramKey, Build> builds_;
  std::mutex blank_mutex_;
  cl::Image2D blank_image_;
  std::mutex sampler_mutex_;
  std::optional<bool> has_fine_sampler_;
  std::atomic<bool> lost_ = false;
  SubmissionThread submission_thread_;  // last, so that it stops before the rest goes
};
using DevicePtr = std::shared_ptr<Device>;

}  // namespace clvideo
