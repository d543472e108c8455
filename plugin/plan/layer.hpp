// A picture taken apart into layers: components that share a plane and a grid, and so a pass.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "plan/operand.hpp"

namespace clvideo {

constexpr int kWholeFrame = -1;

// Where a layer's samples lie along one axis, in luma pixels from the frame's edge.
//
//   pixels     | Y | Y | Y | Y |
//   co-sited     C       C         site 0.5
//   centred        C       C       site 1
//
// A field has every other row, so twice the pitch.
struct Grid {
  int extent = 0;
  int count = 0;
  int sub = 1;
  double site = 0.5;
  int field = kWholeFrame;

  int pitch() const { return field == kWholeFrame ? sub : 2 * sub; }
  int first_edge() const { return field == 1 ? sub : 0; }
  double centre(int sample) const { return first_edge() + site + pitch() * sample; }
  // The samples that hold any of these luma pixels. A field may have none.
  Range covering(Range luma) const;
  auto operator<=>(const Grid&) const = default;
};

struct Layer {
  View view;
  Window window{};
  Grid x;
  Grid y;
  std::array<int, 4> components{};  // of each channel
  bool has_spare_row = false;       // after the grid's last: see Picture

  Rect area() const { return Rect::of({x.count, y.count}); }
  Rect covering(const Rect& luma) const { return {x.covering(luma.x), y.covering(luma.y)}; }
  // The part of the spare row that holds any of these luma pixels.
  Rect covering_spare(const Rect& luma) const;
  // -1 if the layer lacks it.
  int channel_of(int component) const;
  // The same samples, seen through some of the channels.
  Layer only(std::span<const int> channels) const;
};

// kWholeFrame, or the fields that the planes hold: 0 on top, 1 below.
std::vector<int> fields_of(const Picture& picture);
std::vector<Layer> layers_of(const Operand& operand, int field);

}  // namespace clvideo
