#include "compute/device.hpp"

#include "compute/drivers.hpp"
#include "compute/kernel_sources.hpp"
#include "plan/text.hpp"

namespace clvideo {

DevicePtr Device::open(std::string_view wanted) {
  const DeviceList list = list_devices();
  if (list.infos.empty()) throw Error(Failure::no_device, list.failure + no_driver_advice());
  const cl::Device& handle = list.handles[choose_device(list.infos, wanted)];

  // Never destroyed: by the time static destructors run, the driver may be gone.
  static auto& opened = *new std::map<cl_device_id, DevicePtr>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  DevicePtr& device = opened[handle()];
  if (!device || device->is_lost()) device = std::make_shared<Device>(cl::Context(handle), handle);
  return device;
}

Device::Device(cl::Context context, cl::Device handle)
    : context_(std::move(context)),
      handle_(std::move(handle)),
      info_(describe(handle_)),
      host_usm_(handle_),
      external_memory_(handle_),
      service_queue_(context_, handle_) {
  if (info_.images) {
    context_.getSupportedImageFormats(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, &image_formats_);
  }
}

bool Device::reads_images_of(const cl::ImageFormat& format) const {
  return std::ranges::any_of(image_formats_, [&](const cl::ImageFormat& supported) {
    return supported.image_channel_order == format.image_channel_order &&
           supported.image_channel_data_type == format.image_channel_data_type;
  });
}

void Device::check_allocation(size_t bytes, std::string_view purpose) const {
  if (bytes <= info_.largest_allocation) return;
  throw Error(
      Failure::no_memory,
      text(purpose, " needs ", bytes, " bytes, over the limit of ", info_.largest_allocation,
           " that ", info_.name, " can allocate at once. Use a smaller size or another device."));
}

cl::Program Device::program(const ProgramKey& key, const std::vector<std::string_view>& files,
                            Counters& counters) {
  std::unique_lock all_builds(builds_mutex_);
  Build& build = builds_[key];
  all_builds.unlock();

  const std::lock_guard this_build(build.mutex);
  if (build.program() != nullptr) return build.program;
  std::string source;
  for (const std::string_view file : files) {
    source += text("#line 1 \"", file, "\"\n", kernel_source(file));
  }
  const std::string options = key.options();
  const cl::Program program(context_, source);
  const cl_int status = clBuildProgram(program(), 1, &handle_(), options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE) {
    throw Error(Failure::build,
                text("The OpenCL compiler for ", info_.name, " failed to build ", files.back(),
                     ". Check that its cache is writable, update the driver, or choose another "
                     "device. The build log is in the debug details."),
                text(options, "\n", program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(handle_)));
  }
  check(status, "clBuildProgram");
  ++counters.programs_built;
  return build.program = program;
}

}  // namespace clvideo
