#pragma once

#include <array>
#include <compare>

#include "kernels/arguments.h"
#include "picture/sample_type.hpp"

namespace clvideo {

enum class KernelKind {
  resample,
  weigh,
  sample,
  slide,
  copy,
  convert_color,
  decode_resample,
  blend,
  deinterlace,
  cover,
  unpack,
  pack
};

// Samples in a texel of each input plane; all 0 where frames do not come as images.
using Texels = std::array<int, kInputMemories>;

// Names a program by its kernel and the few types that it is built for. All else is an argument, so
// one program serves every plane and stage of a filter, and an animation builds nothing.
struct ProgramKey {
  KernelKind kernel = KernelKind::copy;
  // Neither is ever f32, because every program reads and writes that too.
  SampleType source = SampleType::u8;
  SampleType target = SampleType::u8;
  int lanes = 1;
  int alpha = -1;
  bool has_curves = false;
  bool has_lut = false;
  Texels texels{};

  auto operator<=>(const ProgramKey&) const = default;
};

// Makes the tables of `SampledBlocks`.
constexpr ProgramKey kWeighProgram{.kernel = KernelKind::weigh};

}  // namespace clvideo
