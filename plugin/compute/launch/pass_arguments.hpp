// Passes in the terms of kernels/arguments.h.
#pragma once

#include <optional>
#include <vector>

#include "compute/launch/table_packer.hpp"
#include "compute/launch/tiling.hpp"
#include "picture/plane_layout.hpp"
#include "plan/schedule.hpp"

namespace clvideo {

// Where an input plane lies, as far as a launch's arguments depend on it.
struct InputPlace {
  PlaneLayout layout;
  int memory = 0;  // the first of all the inputs' planes that lies in the same memory
  int texel = 0;   // the samples in each texel of its image, or 0 if it is not one

  bool operator==(const InputPlace&) const = default;
};

struct FramePlaces {
  std::vector<std::vector<InputPlace>> inputs;
  std::vector<PlaneLayout> output;

  const InputPlace& of(const View& input) const {
    return inputs.at(input.frame.input_index()).at(input.plane);
  }
  bool is_image(const View& view) const { return view.frame.is_input() && of(view).texel != 0; }
  bool operator==(const FramePlaces&) const = default;
};

struct PackedLaunch {
  LaunchArguments arguments{};  // counted from the start of the words
  size_t tiles = 0;
  // The InputPlace::memory that each input parameter is to be given, if any.
  std::array<std::optional<int>, kInputMemories> inputs{};
  bool uses_output = false;
  bool uses_scratch = false;
};

// Appends the arguments of passes that share `program` to `words`.
PackedLaunch pack_launch(const Plan& plan, const PassGroup& group, const ProgramKey& program,
                         const Tiling& tiling, const FramePlaces& places, TablePacker& tables,
                         std::vector<uint32_t>& words);

// The launch that makes the sampled tables which `tables` has been asked for.
PackedLaunch pack_weighing(const Tiling& tiling, TablePacker& tables, std::vector<uint32_t>& words);

}  // namespace clvideo
