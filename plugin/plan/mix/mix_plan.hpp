// Pictures laid over one another: a compositor's inputs, or the overlays on a frame.
#pragma once

#include "plan/scale/scaler.hpp"

namespace clvideo {

// A picture, and where and how it lies in the output.
struct Tile {
  Picture picture;
  Framing framing;
  ScalerSettings scaler;
  Blending blending;

  bool operator==(const Tile&) const = default;
};

// The parts of an area of the output that these tiles do not hide.
std::vector<Rect> left_showing(const Rect& area, std::span<const Tile> above,
                               const Picture& output);

// Numbered as compositor numbers them. `input` is a first input that is like the output.
enum class Underlay { checker, black, white, transparent, input };

struct MixRequest {
  Picture output;
  Underlay background = Underlay::checker;
  Picture input;
  std::vector<Tile> tiles;  // from the bottom up, each with an input of its own

  bool operator==(const MixRequest&) const = default;
};

Plan plan_mix(const MixRequest& request);
// Tiny plans that use every program that these tiles could need, wherever they lie.
std::vector<Plan> possible_plans(MixRequest request);

}  // namespace clvideo
