#include "compute/launch/kernel_choice.hpp"

#include "base/error.hpp"
#include "compute/launch/tiling.hpp"

namespace clvideo {
namespace {

// Every program handles four-byte samples, so f32 and u32 passes use the program that the frames
// already need.
SampleType program_type(SampleType type, SampleType otherwise) {
  return bytes_of(type) == 4 ? otherwise : type;
}

struct Chooser {
  ProgramKey& key;
  const Pass& pass;
  bool reads_image;
  bool for_cpu;

  void operator()(const Resample& resampling) const {
    const View& source = pass.sources[0];
    const auto has_fetches = [](const Resample::Job& job) { return job.x_fetches != nullptr; };
    if (reads_image && key.texels.at(source.plane) == source.step &&
        std::ranges::all_of(resampling.jobs, has_fetches)) {
      key.kernel = KernelKind::sample;
    } else {
      sum(KernelKind::resample, resampling);
    }
  }
  void operator()(const Slide& slide) const { sum(KernelKind::slide, slide); }
  void operator()(const Copy& /*copy*/) const { key.kernel = KernelKind::copy; }
  void operator()(const Fill& /*fill*/) const {
    key.kernel = KernelKind::copy;
    key.source = unsigned_of(bytes_of(key.target));
  }
  void operator()(const ConvertColor& conversion) const {
    key.kernel = KernelKind::convert_color;
    key.has_curves = conversion.decode || conversion.encode;
  }
  void operator()(const Cover& /*cover*/) const { key.kernel = KernelKind::cover; }
  void operator()(const Recombine& /*recombine*/) const { key.kernel = KernelKind::cover; }
  void operator()(const Fade& /*fade*/) const { key.kernel = KernelKind::cover; }
  void operator()(const Unpack& /*unpack*/) const { key.kernel = KernelKind::unpack; }
  void operator()(const Pack& /*pack*/) const { key.kernel = KernelKind::pack; }

  // A GPU takes pairs of chroma in turns, so that they share a launch and a program with luma.
  void sum(KernelKind kernel, const Summing& summing) const {
    const View& source = pass.sources[0];
    key.kernel = kernel;
    key.alpha = summing.alpha;
    if (source.is_planar_scratch()) return;
    key.lanes = source.channels > 2 ? 4 : for_cpu ? source.channels : 1;
  }
};

}  // namespace

FrameTypes::FrameTypes(std::span<const PlaneShape> first_input,
                       std::span<const PlaneShape> output_planes, const Texels& input_texels)
    : input(program_type(first_input.front().type, SampleType::u16)),
      output(program_type(output_planes.front().type, SampleType::u16)),
      texels(input_texels) {}

ProgramKey program_for(const Pass& pass, const FrameTypes& frames, bool reads_image,
                       const DeviceInfo& device) {
  ProgramKey key{.source = frames.input,
                 .target = program_type(pass.target.type, frames.output),
                 .texels = frames.texels};
  for (const View& source : pass.sources) key.source = program_type(source.type, key.source);
  for (const View& source : pass.sources) {
    invariant(program_type(source.type, key.source) == key.source && source.type != SampleType::f16,
              "a pass reads integers of one size, or f32");
  }
  std::visit(Chooser{key, pass, reads_image, takes_cpu_kernels(device)}, pass.operation);
  return key;
}

bool has_sampled_tables(const Plan& plan) {
  const auto has_one = [](const Resample::Job& job) {
    return job.x->sampled() != nullptr || job.y->sampled() != nullptr;
  };
  return std::ranges::any_of(plan.passes, [&](const Pass& pass) {
    const auto* resampling = std::get_if<Resample>(&pass.operation);
    return resampling != nullptr && std::ranges::any_of(resampling->jobs, has_one);
  });
}

std::vector<ProgramKey> programs_for(const Plan& plan, const FrameTypes& frames,
                                     const DeviceInfo& device) {
  std::vector<ProgramKey> keys;
  const auto add = [&](const ProgramKey& key) {
    if (std::ranges::count(keys, key) == 0) keys.push_back(key);
  };
  for (const Pass& pass : plan.passes) {
    const bool reads_input = !pass.sources.empty() && pass.sources[0].frame.is_input();
    for (const bool reads_image : {false, reads_input}) {
      add(program_for(pass, frames, reads_image, device));
    }
  }
  if (has_sampled_tables(plan)) add(kWeighProgram);
  return keys;
}

}  // namespace clvideo
