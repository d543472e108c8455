// Kernels weight by alpha only within a pixel of four channels, so planar alpha is brought together
// with its colours first.
#pragma once

#include <vector>

#include "plan/layer.hpp"

namespace clvideo {

// Scratch layers whose last channel is alpha: one, or with subsampled chroma one for luma and one
// for chroma, whose alpha is the mean over each sample's pixels. Spare channels repeat a component.
std::vector<Layer> with_alpha(PlanBuilder& builder, std::span<const Layer> planes);

}  // namespace clvideo
