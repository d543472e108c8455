// A blur round regions that stay sharp, with no halo: each sample is weighted by how far it is
// covered, and the blur of that is divided by the blur of the weights.
#pragma once

#include <functional>
#include <span>

#include "plan/blur/regions.hpp"
#include "plan/color/alpha_layers.hpp"

namespace clvideo {

struct Background {
  std::span<const Region> kept;
  double feather = 0;
  double sigma = 0;
  bool premultiply = false;
  Size frame;
};

struct BackgroundLayer : LayerGroup {
  std::span<const Stage> stages;
};

// `blur_plainly` is to fill the output with the plain blur, which stays far from the regions.
void blur_background(PlanBuilder& builder, const Background& background,
                     std::span<const Layer> inputs, std::span<const BackgroundLayer> layers,
                     const std::function<void()>& blur_plainly);

}  // namespace clvideo
