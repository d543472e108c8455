#include "compute/launcher.hpp"

namespace clvideo {
namespace {

PassArguments arguments_for(const Pass& pass, const TableBuffer& tables) {
  PassArguments arguments{.source_mask = ((1U << pass.source.depth) - 1) << pass.source.shift,
                          .target_shift = pass.target.shift,

                          .target_max = static_cast<float>((1 << pass.target.depth) - 1),
                          .decode_table = tables.offset_of(pass.decode),
                          .encode_table = tables.offset_of(pass.encode),
                          .cell_width = static_cast<float>(pass.cell.width),
                          .cell_height = static_cast<float>(pass.cell.height),
                          .cell_top = static_cast<float>(pass.cell.y),
                          .feather = static_cast<float>(pass.feather)};
  std::ranges::copy(pass.gain, std::begin(arguments.gain));
  std::ranges::copy(pass.bias, std::begin(arguments.bias));
  std::ranges::copy(pass.matrix, std::begin(arguments.matrix));
  return arguments;
}

JobArguments arguments_for(const Job& job, bool sampler, const TableBuffer& tables) {
  const TablePtr& x = sampler ? job.x_fetches : job.x_table;
  const TablePtr& y = sampler ? job.y_fetches : job.y_table;
  return {.left = job.area.x.begin,
          .top = job.area.y.begin,
          .right = job.area.x.end,
          .bottom = job.area.y.end,
          .source = job.source,
          .target = job.target,

          .x_table = tables.offset_of(x),
          .x_span = x ? x->span : 0,
          .y_table = tables.offset_of(y),
          .y_span = y ? y->span : 0,
          .centre_x = static_cast<float>(job.shape.x + job.shape.width / 2),
          .centre_y = static_cast<float>(job.shape.y + job.shape.height / 2),
          .radius_x = static_cast<float>(job.shape.width / 2),
          .radius_y = static_cast<float>(job.shape.height / 2),
          .ellipse = job.ellipse ? 1 : 0,
          .overlaps_low = static_cast<unsigned>(job.overlaps),
          .overlaps_high = static_cast<unsigned>(job.overlaps >> 32)};
}

void bind_plane(cl::Kernel& kernel, cl_uint index, const Binding& plane, unsigned& offset,
                int& pitch) {
  if (const auto* image = std::get_if<PlaneImage>(&plane.memory)) {
    kernel.setArg(index, image->image);
    return;
  }
  if (const auto* svm = std::get_if<SvmMemory>(&plane.memory)) {
    check(clSetKernelArgSVMPointer(kernel(), index, svm->data), "clSetKernelArgSVMPointer");
  } else {
    kernel.setArg(index, std::get<cl::Buffer>(plane.memory));
  }
  offset = static_cast<unsigned>(plane.layout.offset / plane.layout.shape.sample_bytes);
  pitch = static_cast<int>(plane.layout.stride / plane.layout.shape.sample_bytes);
}

}  // namespace

void Launcher::prepare(const cl::CommandQueue& queue, const std::shared_ptr<const Plan>& plan,
                       const std::vector<int>& texels, Fence& fence) {
  if (plan == plan_ && texels == texels_) return;
  plan_.reset();
  reserve_scratch(plan->scratch_samples);
  tables_.admit(*device_, *plan);
  launches_.clear();
  for (const Pass& pass : plan->passes) {
    const bool reads_input = pass.source.surface == Surface::input;
    launches_.push_back(prepare_pass(pass, reads_input ? texels.at(pass.source.plane) : 0));
  }
  tables_.enqueue_upload(queue, fence);
  plan_ = plan;
  texels_ = texels;
}

Launcher::Launch Launcher::prepare_pass(const Pass& pass, int source_texel) {
  const Tiling tiling = Tiling::on(device_->info(), pass.source.channels);
  const bool sampler = Kernels::uses_sampler(pass, source_texel);
  const bool uses_tiles = pass.operation == Operation::resample && !sampler;
  Launch launch{&pass,
                kernels_->get(pass, source_texel),
                arguments_for(pass, tables_),
                static_cast<size_t>(tiling.group_size),
                uses_tiles ? tiling.local_bytes : sizeof(cl_float16),
                0};
  for (const Job& job : pass.jobs) {
    JobArguments arguments = arguments_for(job, sampler, tables_);
    if (uses_tiles) {
      tiling.tile_blocks(job, arguments);
    } else {
      tiling.tile_patches(job, arguments);
    }
    launch.most_tiles = std::max<size_t>(launch.most_tiles, arguments.tile_count);
    const unsigned offset = tables_.append_job(arguments);
    if (&job == &pass.jobs.front()) launch.arguments.jobs = offset;
  }
  return launch;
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
    const auto bind = [&](cl_uint index, const View& view, unsigned& offset, int& pitch) {
      if (view.surface == Surface::input || view.surface == Surface::output) {
        const auto planes = view.surface == Surface::input ? input : output;
        bind_plane(launch.kernel, index, planes[view.plane], offset, pitch);
      } else {
        launch.kernel.setArg(index, view.surface == Surface::scratch ? scratch_ : tables_.buffer());
      }
    };
    PassArguments& arguments = launch.arguments;
    bind(0, launch.pass->source, arguments.source_offset, arguments.source_pitch);
    bind(1, launch.pass->target, arguments.target_offset, arguments.target_pitch);
    launch.kernel.setArg(2, tables_.buffer());
    launch.kernel.setArg(3, sizeof arguments, &arguments);
    launch.kernel.setArg(4, cl::Local(launch.local_bytes));
    // An event costs about as much as the launch, and a failed kernel fails the rest of its queue.
    const bool needs_event = profile || &launch == &launches_.back();
    queue.enqueueNDRangeKernel(launch.kernel, cl::NullRange,
                               {launch.most_tiles * launch.group_size, launch.pass->jobs.size()},
                               {launch.group_size, 1}, nullptr,
                               needs_event ? fence.next_event(Phase::kernel) : nullptr);
  }
}

}  // namespace clvideo
