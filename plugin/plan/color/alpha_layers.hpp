// Kernels weight by alpha only within a pixel of four channels, so planar alpha is brought together
// with its colours first.
#pragma once

#include <vector>

#include "plan/blur/blur_chain.hpp"
#include "plan/layer.hpp"

namespace clvideo {

// The mean alpha of each sample's pixels, in scratch, over an area of a subsampled grid.
Layer averaged_onto(PlanBuilder& builder, const Layer& alpha, const Layer& grid, const Rect& area);

// Scratch layers whose last channel is alpha: one, or with subsampled chroma one for luma and one
// for chroma, whose alpha is the mean over each sample's pixels. Spare channels repeat a component.
std::vector<Layer> with_alpha(PlanBuilder& builder, std::span<const Layer> planes);

// A layer that is filtered as one, and the layers of the output that take its result.
struct LayerGroup {
  Layer source;
  std::vector<Layer> targets;

  // A target's channels in a chain's result, and the one that they are to be divided by.
  std::pair<View, int> result_for(const Layer& target, const BlurChain& chain) const;
};

std::vector<LayerGroup> layer_groups(PlanBuilder& builder, std::span<const Layer> inputs,
                                     std::span<const Layer> outputs, bool has_planar_alpha);

}  // namespace clvideo
