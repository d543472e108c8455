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
    key.has_curves = conversion.has_curves();
    key.has_lut = conversion.lut != nullptr;
  }
  void operator()(const Blend& /*blend*/) const { key.kernel = KernelKind::blend; }
  void operator()(const Deinterlace& /*deinterlace*/) const {
    key.kernel = KernelKind::deinterlace;
  }
  void operator()(const DecodeResample& /*both*/) const {
    key.kernel = KernelKind::decode_resample;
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

std::vector<ProgramKey> program_of_each(const Plan& plan, const FrameTypes& frames,
                                        const std::function<bool(const View&)>& reads_image,
                                        const DeviceInfo& device) {
  std::vector<ProgramKey> keys;
  keys.reserve(plan.passes.size());
  for (const Pass& pass : plan.passes) {
    const bool is_image = !pass.sources.empty() && reads_image(pass.sources[0]);
    ProgramKey key = program_for(pass, frames, is_image, device);
    // Borders share the launch of the conversion that makes the picture.
    if (std::holds_alternative<Fill>(pass.operation) && !keys.empty() &&
        keys.back().kernel == KernelKind::convert_color && keys.back().target == key.target) {
      key = keys.back();
    }
    keys.push_back(key);
  }
  return keys;
}

bool has_sampled_tables(const Plan& plan) {
  const auto has_one = [](const Resample::Job& job) {
    return job.x->sampled() != nullptr || job.y->sampled() != nullptr;
  };
  return std::ranges::any_of(plan.passes, [&](const Pass& pass) {
    if (const auto* fused = std::get_if<DecodeResample>(&pass.operation))
      return fused->filter.x->sampled() != nullptr || fused->filter.y->sampled() != nullptr;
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
  for (const bool samples_images : {false, true}) {
    const auto reads_image = [&](const View& view) {
      return samples_images && view.frame.is_input();
    };
    std::ranges::for_each(program_of_each(plan, frames, reads_image, device), add);
  }
  if (has_sampled_tables(plan)) add(kWeighProgram);
  return keys;
}

}  // namespace clvideo
