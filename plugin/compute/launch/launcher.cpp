#include "compute/launch/launcher.hpp"

namespace clvideo {
namespace {

void bind_plane(const Device& device, cl::Kernel& kernel, cl_uint index, const Binding& plane,
                unsigned& offset, int& pitch) {
  if (const auto* image = std::get_if<PlaneImage>(&plane.memory)) {
    kernel.setArg(index, image->image);
    return;
  }
  if (const auto* svm = std::get_if<SvmMemory>(&plane.memory)) {
    const auto set = svm->is_usm ? device.host_usm().set_argument : clSetKernelArgSVMPointer;
    check(set(kernel(), index, svm->data), "setting a shared pointer as an argument");
  } else {
    kernel.setArg(index, std::get<cl::Buffer>(plane.memory));
  }
  offset = static_cast<unsigned>(plane.layout.offset / plane.layout.shape.sample_bytes);
  pitch = static_cast<int>(plane.layout.stride / plane.layout.shape.sample_bytes);
}

}  // namespace

bool Launcher::prepare(const cl::CommandQueue& queue, const Task& task, Fence& fence) {
  if (task == task_) return true;
  task_ = {};
  const Plan& plan = *task.plan;
  check_bounds(plan, task.input, task.output);
  const std::vector<KernelChoice> choices = kernels_for(plan, task.texels, device_->info());
  std::vector<const Table*> tables;
  size_t jobs = 0;
  launches_.clear();
  for (size_t i = 0; i < choices.size(); ++i) {
    const KernelChoice& choice = choices[i];
    cl::Kernel* kernel = kernels_->find(choice);
    if (kernel == nullptr) return false;
    launches_.push_back(
        {.pass = &plan.passes[i],
         .kernel = kernel,
         .group_size = static_cast<size_t>(choice.tiling.group_size),
         .local_bytes = choice.uses_blocks ? choice.tiling.local_bytes : sizeof(cl_float16)});
    list_tables(plan.passes[i], choice, tables);
    jobs += plan.passes[i].job_count();
  }

  reserve_scratch(plan.scratch_samples);
  packer_.admit(tables, jobs);
  reserve_tables();
  for (size_t i = 0; i < choices.size(); ++i)
    launches_[i].packed = pack_pass(plan.passes[i], choices[i], packer_);
  const std::span<const uint32_t> words = packer_.fresh_words();
  queue.enqueueWriteBuffer(tables_, CL_FALSE, packer_.fresh_offset() * sizeof(uint32_t),
                           words.size_bytes(), words.data(), nullptr, fence.next_event());
  task_ = task;
  return true;
}

void Launcher::reserve_tables() {
  const size_t bytes = packer_.capacity() * sizeof(uint32_t);
  if (bytes == table_bytes_) return;
  device_->check_allocation(bytes, "The filter's table");
  tables_ = cl::Buffer(device_->context(), CL_MEM_READ_ONLY, bytes);
  table_bytes_ = bytes;
}

void Launcher::reserve_scratch(size_t samples) {
  const size_t bytes = samples * sizeof(float);
  if (bytes <= scratch_bytes_) return;
  device_->check_allocation(bytes, "Filtering this frame");
  // Doubling keeps a need that creeps up, as with moving regions, from allocating frame after
  // frame.
  const size_t grown = std::max<size_t>(
      bytes, std::min<uint64_t>(2 * scratch_bytes_, device_->info().largest_allocation));
  scratch_ = cl::Buffer(device_->context(), CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS, grown);
  scratch_bytes_ = grown;
}

void Launcher::launch(const cl::CommandQueue& queue, std::span<const Binding> input,
                      std::span<const Binding> output, Fence& fence, bool profile) {
  for (Launch& launch : launches_) {
    cl::Kernel& kernel = *launch.kernel;
    const auto bind = [&](cl_uint index, const View& view, unsigned& offset, int& pitch) {
      if (view.surface == Surface::scratch) {
        kernel.setArg(index, scratch_);
      } else {
        const auto planes = view.surface == Surface::input ? input : output;
        bind_plane(*device_, kernel, index, planes[view.plane], offset, pitch);
      }
    };
    PassArguments& arguments = launch.packed.arguments;
    if (launch.pass->sources.empty()) {
      kernel.setArg(0, tables_);
    } else {
      bind(0, launch.pass->sources[0], arguments.source_offset, arguments.source_pitch);
    }
    bind(1, launch.pass->target, arguments.target_offset, arguments.target_pitch);
    kernel.setArg(2, tables_);
    kernel.setArg(3, sizeof arguments, &arguments);
    kernel.setArg(4, cl::Local(launch.local_bytes));
    // An event costs about as much as the launch, and a failed kernel fails the rest of its queue.
    const bool needs_event = profile || &launch == &launches_.back();
    queue.enqueueNDRangeKernel(
        kernel, cl::NullRange,
        {launch.packed.most_tiles * launch.group_size, launch.pass->job_count()},
        {launch.group_size, 1}, nullptr, needs_event ? fence.next_event(Phase::kernel) : nullptr);
  }
}

}  // namespace clvideo
