#include "compute/launch/kernels.hpp"

#include "base/text.hpp"
#include "compute/device/loader.hpp"
#include "compute/device/signal_handlers.hpp"
#include "compute/host/workers.hpp"
#include "compute/launch/compiler.hpp"
#include "compute/launch/program_source.hpp"
#include "compute/launch/sampler_trial.hpp"

namespace clvideo {
namespace {

enum Parameter : cl_uint { kTables = kScratchMemory + 1, kLaunch, kLocalMemory, kImages };

void set_object(cl::Kernel& kernel, cl_uint index, cl_mem object) {
  kernel.setArg(index, sizeof(cl_mem), &object);
}

size_t first_tiles(const DeviceInfo& device, const Tiling& tiling) {
  if (!device.quirks.needs_widest_launch_first) return 1;
  // More than 8K with thousands of boxes takes on a CPU. Empty groups of a GPU's shape cost more.
  return tiling.for_cpu ? (1 << 16) - 2 : 1 << 8;
}

DeviceInfo with_largest_group(DeviceInfo device, size_t largest_group) {
  device.largest_group = largest_group;
  return device;
}

// A kernel that needs many registers runs in smaller groups than the device's largest, and only the
// built program can tell.
BuiltProgram compile_to_fit(const Device& device, const ProgramKey& key) {
  const char* name = kernel_name(key.kernel);
  for (DeviceInfo info = device.info();;) {
    const ProgramSource source(key, info);
    const cl::Program program = compile(device, name, source.text, source.options);
    const size_t limit =
        cl::Kernel(program, name).getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device.handle());
    if (static_cast<size_t>(Tiling::on(info, key).group_size) <= limit)
      return {program, info.largest_group};
    if (limit < kSmallestGpuGroup) {
      throw Error(Failure::unsupported, text(info.name, " can run ", name, " only in groups of ",
                                             limit, ", and it needs ", kSmallestGpuGroup,
                                             ". Update the driver, or choose another device."));
    }
    info.largest_group = limit;
  }
}

}  // namespace

Kernel::Kernel(Device& device, const ProgramKey& key, const BuiltProgram& built)
    : device_(&device),
      tiling_(Tiling::on(with_largest_group(device.info(), built.largest_group), key)),
      images_(kInputMemories - static_cast<int>(std::ranges::count(key.texels, 0))),
      name_(kernel_name(key.kernel)),
      program_(built.program),
      blank_(images_ > 0 ? device.blank_image() : nullptr) {}

Kernel::Instance& Kernel::instance_for(const Arguments& arguments) {
  unsigned shared = 0;
  for (const Memory& memory : arguments.memories)
    shared = shared << 1 | (std::holds_alternative<SvmMemory>(memory) ? 1 : 0);
  Instance& instance = instances_[shared];
  if (instance.kernel() == nullptr) {
    cl::Kernel kernel(program_, name_);
    kernel.setArg(kLocalMemory, cl::Local(tiling_.local_bytes));
    instance.kernel = std::move(kernel);
  }
  return instance;
}

void Kernel::set_images(Instance& instance, const Arguments& arguments) const {
  for (int plane = 0; plane < images_; ++plane) {
    Image image{.handle = blank_, .id = 0};  // which no plane's image has
    if (const auto* read = std::get_if<Image>(&arguments.memories.at(plane))) {
      image = *read;
    } else if (plane < std::ssize(arguments.unread_images)) {
      image = Image::of(arguments.unread_images[plane]);
    }
    if (instance.image_ids.at(plane) == image.id) continue;
    set_object(instance.kernel, kImages + plane, image.handle);
    instance.image_ids.at(plane) = image.id;
  }
}

void Kernel::enqueue(const cl::CommandQueue& queue, const Arguments& arguments, size_t tiles,
                     cl::Event* done) {
  Instance& instance = instance_for(arguments);
  cl::Kernel& kernel = instance.kernel;
  set_images(instance, arguments);
  for (cl_uint index = 0; index < arguments.memories.size(); ++index) {
    const Memory& memory = arguments.memories.at(index);
    const auto* buffer = std::get_if<cl_mem>(&memory);
    if (const auto* svm = std::get_if<SvmMemory>(&memory)) {
      const auto set =
          svm->is_usm ? device_->host_usm().set_argument : newer_calls().set_svm_argument;
      check(set(kernel(), index, svm->data), "setting a shared pointer as an argument");
    } else if (cl_mem object = buffer != nullptr ? *buffer : nullptr;
               object != nullptr || !instance.is_null.at(index)) {
      set_object(kernel, index, object);
      instance.is_null.at(index) = object == nullptr;
    }
  }
  set_object(kernel, kTables, arguments.tables);
  kernel.setArg(kLaunch, sizeof arguments.launch, &arguments.launch);
  const auto group_size = static_cast<size_t>(tiling_.group_size);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {tiles * group_size}, {group_size}, nullptr,
                             done);
}

void Kernels::build(std::span<const ProgramKey> programs) {
  std::vector<ProgramKey> wanted;
  const auto is_wanted = [&](const ProgramKey& key) { return std::ranges::count(wanted, key) > 0; };
  for (const ProgramKey& key : programs) {
    if (find(key) != nullptr || is_wanted(key) || is_wanted(stand_in_for(key))) continue;
    if (key.kernel == KernelKind::sample) {
      avoids_sampler_ =
          avoids_sampler_ || !device_->has_fine_sampler([&] { return blends_finely(device_); });
      if (avoids_sampler_) continue;
    }
    wanted.push_back(key);
  }
  const int count = static_cast<int>(wanted.size());
  std::vector<std::optional<BuiltProgram>> built(count);
  in_parallel(count, device_->info().quirks.compiles_in_parallel ? count : 1,
              [&](int index) { built[index].emplace(program_for(wanted[index])); });
  for (int index = 0; index < count; ++index)
    kernels_.try_emplace(wanted[index], *device_, wanted[index], built[index].value());
}

BuiltProgram Kernels::program_for(const ProgramKey& key) const {
  return device_->program(key, [&] {
    const KeepSignalHandlers through_the_first_launch;
    BuiltProgram made = compile_to_fit(*device_, key);
    // Several drivers leave most of the compiling to the first launch.
    Kernel kernel(*device_, key, made);
    run_now(device_, [&](auto& queue, Fence& fence) {
      kernel.enqueue(queue, {}, first_tiles(device_->info(), kernel.tiling()), fence.next_event());
    });
    ++counters_->programs_built;
    return made;
  });
}

ProgramKey Kernels::stand_in_for(ProgramKey key) const {
  // One program less to build, for an element that has regions.
  if (key.kernel == KernelKind::copy && !takes_cpu_kernels(device_->info()))
    key.kernel = KernelKind::cover;
  return key;
}

Kernel* Kernels::find(const ProgramKey& program) {
  auto found = kernels_.find(program);
  if (found == kernels_.end()) found = kernels_.find(stand_in_for(program));
  return found != kernels_.end() ? &found->second : nullptr;
}

}  // namespace clvideo
