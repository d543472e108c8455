#include "compute/launch/launcher.hpp"

#include <utility>

#include "plan/axes_apart.hpp"

namespace clvideo {
namespace {

// Fewer are packed in less time than it takes to wake one.
constexpr size_t kJobsWorthAWorker = 32;

}  // namespace

std::vector<ProgramKey> Launcher::prepare(Task task, bool is_hurried) {
  packing_.reset();
  if (is_packed_ && task == task_) return {};
  is_packed_ = false;
  const DeviceInfo& device = device_->info();
  std::optional<Plan> refitted = with_axes_apart(*task.plan, widest_span_on(device));
  plan_ = refitted ? std::make_shared<Plan>(*std::move(refitted)) : task.plan;

  programs_.clear();
  program_of_pass_.clear();
  size_t jobs = 0;
  for (const Pass& pass : plan_->passes) {
    const bool may_blend = !pass.sources.empty() && task.places.is_image(pass.sources[0]) &&
                           !kernels_->avoids_sampler();
    const ProgramKey key = program_for(pass, task.types, may_blend, device);
    program_of_pass_.push_back(std::ranges::find(programs_, key) - programs_.begin());
    if (program_of_pass_.back() == programs_.size()) programs_.push_back(key);
    jobs += pass.job_count();
  }
  if (has_sampled_tables(*plan_)) programs_.push_back(kWeighProgram);
  kernel_of_program_.clear();
  for (const ProgramKey& key : programs_) kernel_of_program_.push_back(kernels_->find(key));
  if (std::ranges::count(kernel_of_program_, nullptr) > 0) return programs_;

  reserve_scratch(plan_->scratch_samples);
  task_ = std::move(task);
  if (!device.quirks.failures_spread && device.kind != DeviceKind::cpu) {
    pack();
    make_tables_now();
  } else if (is_hurried && jobs >= kJobsWorthAWorker) {
    packing_ = std::make_unique<HeadStart>([this] { pack(); });
  } else {
    pack();
  }
  return {};
}

void Launcher::pack() {
  check_bounds(*plan_, shapes_of(task_.places.input), shapes_of(task_.places.output));
  const std::vector<PassGroup> groups = schedule(*plan_, program_of_pass_);
  arguments_start_ = packer_.admit([&] {
    launches_.clear();
    arguments_.clear();
    for (const PassGroup& group : groups) {
      const size_t program = program_of_pass_[group.front()];
      Kernel* kernel = kernel_of_program_[program];
      launches_.push_back({kernel, pack_launch(*plan_, group, programs_[program], kernel->tiling(),
                                               task_.places, packer_, arguments_)});
    }
    weighing_.reset();
    if (!packer_.sampled().empty()) {
      Kernel* kernel = kernel_of_program_.back();
      weighing_ = {kernel, pack_weighing(kernel->tiling(), packer_, arguments_)};
    }
    return std::span<const uint32_t>(arguments_);
  });
  reserve_tables();
  has_fresh_tables_ = is_packed_ = true;
}

// Kernels take their addresses from the tables. A GPU's driver may run them though the tables never
// came, whatever their wait lists say, and ends the process when they stray.
void Launcher::make_tables_now() {
  run_now(device_, [&](auto& queue, Fence& fence) { enqueue_words(queue, fence.next_event()); });
  if (weighing_)
    run_now(device_,
            [&](auto& queue, Fence& fence) { enqueue_weighing(queue, fence.next_event()); });
  has_fresh_tables_ = false;
}

void Launcher::reserve_tables() {
  const size_t bytes = packer_.capacity() * sizeof(uint32_t);
  if (bytes == table_bytes_) return;
  device_->check_allocation(bytes, "The filter's table");
  tables_ = cl::Buffer(device_->context(), CL_MEM_READ_WRITE, bytes);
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

Kernel::Arguments Launcher::arguments_of(const Launch& launch) const {
  LaunchArguments moved = launch.packed.arguments;
  moved.passes += arguments_start_;
  moved.jobs += arguments_start_;
  return {.tables = tables_(), .launch = moved};
}

void Launcher::enqueue_words(const cl::CommandQueue& queue, cl::Event* done) {
  const std::span<const uint32_t> words = packer_.fresh_words();
  queue.enqueueWriteBuffer(tables_, CL_FALSE, packer_.fresh_offset() * sizeof(uint32_t),
                           words.size_bytes(), words.data(), nullptr, done);
}

void Launcher::enqueue_weighing(const cl::CommandQueue& queue, cl::Event* done) {
  Kernel::Arguments arguments = arguments_of(*weighing_);
  arguments.memories[kOutputMemory] = tables_();
  weighing_->kernel->enqueue(queue, arguments, weighing_->packed.tiles, done);
}

void Launcher::enqueue_tables(const cl::CommandQueue& queue, Fence& fence) {
  if (packing_) packing_->finish();
  if (has_fresh_tables_) enqueue_words(queue, fence.inner_event());
}

void Launcher::launch(LaneQueue& queue, std::span<const Binding> input,
                      const Kernel::Memory& output, Fence& fence, bool is_followed) {
  if (std::exchange(has_fresh_tables_, false) && weighing_)
    enqueue_weighing(queue, fence.inner_event(Phase::kernel));
  for (Launch& launch : launches_) {
    Kernel::Arguments arguments = arguments_of(launch);
    for (size_t index = 0; index < arguments.memories.size(); ++index) {
      if ((launch.packed.memories >> index & 1) == 0) continue;
      arguments.memories.at(index) = index == kScratchMemory  ? scratch_()
                                     : index == kOutputMemory ? output
                                                              : input[index].memory;
      if (std::holds_alternative<Kernel::Image>(arguments.memories.at(index)))
        queue.image_readers.insert(launch.kernel->program());
    }
    if (queue.image_readers.contains(launch.kernel->program()))
      arguments.unread_images = queue.uploaded_images;
    const bool is_last = !is_followed && &launch == &launches_.back();
    launch.kernel->enqueue(
        queue, arguments, launch.packed.tiles,
        is_last ? fence.next_event(Phase::kernel) : fence.inner_event(Phase::kernel));
  }
}

}  // namespace clvideo
