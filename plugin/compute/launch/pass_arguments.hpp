// A pass in the terms of kernels/arguments.h.
#pragma once

#include <vector>

#include "compute/launch/kernel_choice.hpp"
#include "compute/launch/table_packer.hpp"

namespace clvideo {

// Those that the chosen kernel reads.
void list_tables(const Pass& pass, const KernelChoice& kernel, std::vector<const Table*>& tables);

struct PackedPass {
  PassArguments arguments;  // all but the planes' offsets and pitches
  size_t most_tiles = 0;    // of any one job
};
// Appends the jobs to `packer`, which has admitted the tables.
PackedPass pack_pass(const Pass& pass, const KernelChoice& kernel, TablePacker& packer);

}  // namespace clvideo
