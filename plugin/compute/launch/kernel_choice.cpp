#include "compute/launch/kernel_choice.hpp"

#include "compute/launch/tiling.hpp"

namespace clvideo {
namespace {

// Words of packed samples count as the 16-bit ones that they are unpacked to.
int bits_of(std::span<const PlaneShape> planes) {
  return planes.front().sample_bytes == 1 ? 8 : 16;
}

// Floats suit every program, so they take the one that the frames need anyway.
int bits_of(const View& view, int of_frames) {
  return view.sample_bytes == 4 ? of_frames : 8 * view.sample_bytes;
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
      key.kernel = KernelKind::blend;
    } else {
      sum(KernelKind::resample, resampling);
    }
  }
  void operator()(const Slide& slide) const { sum(KernelKind::slide, slide); }
  void operator()(const Copy& /*copy*/) const { key.kernel = KernelKind::copy; }
  void operator()(const Fill& /*fill*/) const {
    key.kernel = KernelKind::copy;
    key.source_bits = key.target_bits;
  }
  void operator()(const Mix& mix) const {
    key.kernel = KernelKind::mix;
    key.has_curves = mix.decode || mix.encode;
  }
  void operator()(const Composite& /*composite*/) const { key.kernel = KernelKind::composite; }
  void operator()(const Recombine& /*recombine*/) const { key.kernel = KernelKind::composite; }
  void operator()(const Fade& /*fade*/) const { key.kernel = KernelKind::composite; }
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

FrameTypes::FrameTypes(std::span<const PlaneShape> input, std::span<const PlaneShape> output,
                       const Texels& input_texels)
    : input_bits(bits_of(input)), output_bits(bits_of(output)), texels(input_texels) {}

ProgramKey program_for(const Pass& pass, const FrameTypes& frames, bool reads_image,
                       const DeviceInfo& device) {
  ProgramKey key{.source_bits = frames.input_bits,
                 .target_bits = bits_of(pass.target, frames.output_bits),
                 .texels = frames.texels};
  for (const View& source : pass.sources) key.source_bits = bits_of(source, key.source_bits);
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
    const bool reads_input = !pass.sources.empty() && pass.sources[0].surface == Surface::input;
    for (const bool reads_image : {false, reads_input}) {
      add(program_for(pass, frames, reads_image, device));
    }
  }
  if (has_sampled_tables(plan)) add(kWeighProgram);
  return keys;
}

}  // namespace clvideo
