#include "compute/device.hpp"

#include "compute/drivers.hpp"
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

cl::Program Device::program(const ProgramKey& key, const std::function<cl::Program()>& make) {
  std::unique_lock all_builds(builds_mutex_);
  Build& build = builds_[key];
  all_builds.unlock();

  const std::lock_guard this_build(build.mutex);
  if (build.program() == nullptr) build.program = make();
  return build.program;
}

}  // namespace clvideo
