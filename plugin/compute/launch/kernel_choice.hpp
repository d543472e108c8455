// From a pass to the program that runs it. It needs no device, only its description.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "compute/device/device_choice.hpp"
#include "compute/launch/program_key.hpp"
#include "plan/plan.hpp"

namespace clvideo {

// All that programs depend on of a stream's frames.
struct FrameTypes {
  FrameTypes() = default;
  FrameTypes(std::span<const PlaneShape> first_input, std::span<const PlaneShape> output_planes,
             const Texels& input_texels);

  SampleType input = SampleType::u8;  // of the first
  SampleType output = SampleType::u8;
  Texels texels{};

  bool operator==(const FrameTypes&) const = default;
};

// `reads_image`: this frame's plane is one, and not memory.
ProgramKey program_for(const Pass& pass, const FrameTypes& frames, bool reads_image,
                       const DeviceInfo& device);

// For each pass in turn. One may take its neighbour's program, to save a launch.
std::vector<ProgramKey> program_of_each(const Plan& plan, const FrameTypes& frames,
                                        const std::function<bool(const View&)>& reads_image,
                                        const DeviceInfo& device);

bool has_sampled_tables(const Plan& plan);

// Each that the plan can need, however its frames come.
std::vector<ProgramKey> programs_for(const Plan& plan, const FrameTypes& frames,
                                     const DeviceInfo& device);

}  // namespace clvideo
