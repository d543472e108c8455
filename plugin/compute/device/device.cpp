#include "compute/device/device.hpp"

#include "base/text.hpp"
#include "compute/device/drivers.hpp"

namespace clvideo {
namespace {

bool is_among(std::span<const cl::ImageFormat> formats, const cl::ImageFormat& format) {
  return std::ranges::any_of(formats, [&](const cl::ImageFormat& supported) {
    return supported.image_channel_order == format.image_channel_order &&
           supported.image_channel_data_type == format.image_channel_data_type;
  });
}

}  // namespace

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
    context_.getSupportedImageFormats(CL_MEM_READ_ONLY, CL_MEM_OBJECT_IMAGE2D, &readable_formats_);
    context_.getSupportedImageFormats(CL_MEM_READ_WRITE, CL_MEM_OBJECT_IMAGE2D, &writable_formats_);
  }
}

bool Device::reads_images_of(const cl::ImageFormat& format) const {
  return is_among(readable_formats_, format);
}

bool Device::writes_images_of(const cl::ImageFormat& format) const {
  return is_among(writable_formats_, format);
}

void Device::check_allocation(size_t bytes, std::string_view purpose) const {
  if (bytes <= info_.largest_allocation) return;
  throw Error(
      Failure::no_memory,
      text(purpose, " needs ", bytes, " bytes, over the limit of ", info_.largest_allocation,
           " that ", info_.name, " can allocate at once. Use a smaller size or another device."));
}

cl_mem Device::blank_image() {
  const std::lock_guard lock(blank_mutex_);
  if (blank_image_() == nullptr)
    blank_image_ = cl::Image2D(context_, CL_MEM_READ_ONLY, {CL_RGBA, CL_UNORM_INT8}, 1, 1);
  return blank_image_();
}

BuiltProgram Device::program(const ProgramKey& key, const std::function<BuiltProgram()>& make) {
  std::unique_lock all_builds(builds_mutex_);
  Build& build = builds_[key];
  all_builds.unlock();

  const std::lock_guard this_build(build.mutex);
  if (!build.program) build.program.emplace(make());
  return *build.program;
}

bool Device::has_fine_sampler(const std::function<bool()>& try_it) {
  if (info_.quirks.has_fine_sampler) return true;
  const std::lock_guard lock(sampler_mutex_);
  if (!has_fine_sampler_) has_fine_sampler_ = try_it();
  return *has_fine_sampler_;
}

}  // namespace clvideo
