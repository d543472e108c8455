// Passes in the terms of kernels/arguments.h.
#pragma once

#include <vector>

#include "compute/launch/table_packer.hpp"
#include "compute/launch/tiling.hpp"
#include "plan/plane_layout.hpp"
#include "plan/schedule.hpp"

namespace clvideo {

// Where a frame's planes lie in the memory that kernels are given.
struct FramePlaces {
  std::vector<PlaneLayout> input;
  std::vector<PlaneLayout> output;
  Texels images{};  // 0 for an input plane that is memory
  // Each input plane's parameter. Those in one buffer share one, because each takes a driver time.
  std::array<int, kInputPlanes> memories{0, 1, 2, 3};

  bool is_image(const View& view) const {
    return view.surface == Surface::input && images.at(view.plane) != 0;
  }
  bool operator==(const FramePlaces&) const = default;
};

struct PackedLaunch {
  LaunchArguments arguments{};  // counted from the start of the words
  size_t tiles = 0;
  unsigned memories = 0;  // a bit for each that it uses
};

// Appends the arguments of passes that share `program` to `words`.
PackedLaunch pack_launch(const Plan& plan, const PassGroup& group, const ProgramKey& program,
                         const Tiling& tiling, const FramePlaces& places, TablePacker& tables,
                         std::vector<uint32_t>& words);

// The launch that makes the sampled tables which `tables` has been asked for.
PackedLaunch pack_weighing(const Tiling& tiling, TablePacker& tables, std::vector<uint32_t>& words);

}  // namespace clvideo
