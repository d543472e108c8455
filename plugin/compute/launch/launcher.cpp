#include "compute/launch/launcher.hpp"

#include <utility>

#include "plan/accesses.hpp"
#include "plan/axes_apart.hpp"

namespace clvideo {
namespace {

std::vector<std::vector<PlaneShape>> shapes_of_each(
    std::span<const std::vector<InputPlace>> inputs) {
  std::vector<std::vector<PlaneShape>> shapes(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (const InputPlace& plane : inputs[i]) shapes[i].push_back(plane.layout.shape);
  }
  return shapes;
}

}  // namespace

std::vector<ProgramKey> Launcher::prepare(Task task) {
  if (task == packed_task_) return {};
  packed_task_.reset();
  const DeviceInfo& device = device_->info();
  const std::optional<Plan> refitted = with_axes_apart(*task.plan, widest_span_on(device));
  const Plan& plan = refitted ? *refitted : *task.plan;
  check_bounds(plan, shapes_of_each(task.places.inputs), shapes_of(task.places.output));

  std::vector<ProgramKey> programs;
  std::vector<size_t> program_of_pass;
  const auto may_sample = [&](const View& source) {
    return task.places.is_image(source) && !kernels_->avoids_sampler();
  };
  for (const ProgramKey& key : program_of_each(plan, task.types, may_sample, device)) {
    program_of_pass.push_back(std::ranges::find(programs, key) - programs.begin());
    if (program_of_pass.back() == programs.size()) programs.push_back(key);
  }
  if (has_sampled_tables(plan)) programs.push_back(kWeighProgram);
  if (!std::ranges::all_of(programs, [&](const ProgramKey& key) { return kernels_->find(key); }))
    return programs;

  reserve_scratch(plan.scratch_samples);
  pack(plan, task.places, programs, program_of_pass);
  if (!device.quirks.skips_kernels_after_failure && device.kind != DeviceKind::cpu)
    make_tables_now();
  packed_task_ = std::move(task);
  return {};
}

void Launcher::pack(const Plan& plan, const FramePlaces& places,
                    std::span<const ProgramKey> programs, std::span<const size_t> program_of_pass) {
  const std::vector<PassGroup> groups =
      schedule(plan, program_of_pass, [&](const View& input) { return places.of(input).memory; });
  arguments_start_ = packer_.admit([&] {
    launches_.clear();
    arguments_.clear();
    for (const PassGroup& group : groups) {
      const ProgramKey& program = programs[program_of_pass[group.front()]];
      Kernel* kernel = kernels_->find(program);
      launches_.push_back({kernel, pack_launch(plan, group, program, kernel->tiling(), places,
                                               packer_, arguments_)});
    }
    weighing_.reset();
    if (!packer_.sampled().empty()) {
      Kernel* kernel = kernels_->find(kWeighProgram);
      weighing_ = {kernel, pack_weighing(kernel->tiling(), packer_, arguments_)};
    }
    return std::span<const uint32_t>(arguments_);
  });
  reserve_tables();
  has_fresh_tables_ = true;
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
  if (has_fresh_tables_) enqueue_words(queue, fence.inner_event());
}

void Launcher::launch(LaneQueue& queue, std::span<const Kernel::Memory> inputs,
                      const Kernel::Memory& output, Fence& fence, bool is_followed) {
  if (std::exchange(has_fresh_tables_, false) && weighing_)
    enqueue_weighing(queue, fence.inner_event(Phase::kernel));
  for (Launch& launch : launches_) {
    Kernel::Arguments arguments = arguments_of(launch);
    if (launch.packed.uses_scratch) arguments.memories[kScratchMemory] = scratch_();
    if (launch.packed.uses_output) arguments.memories[kOutputMemory] = output;
    for (size_t parameter = 0; parameter < kInputMemories; ++parameter) {
      const std::optional<int> bound = launch.packed.inputs.at(parameter);
      if (!bound) continue;
      arguments.memories.at(parameter) = inputs[*bound];
      if (std::holds_alternative<Kernel::Image>(inputs[*bound]))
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
