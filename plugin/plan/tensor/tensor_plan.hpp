// Pictures as a model's input: items of one size, one after another in dense memory.
#pragma once

#include "plan/scale/scaler.hpp"

namespace clvideo {

enum class TensorChannels { rgb, bgr, gray };

struct ItemShape {
  Size size;
  bool is_planar = true;
  SampleType type = SampleType::f32;
  TensorChannels order = TensorChannels::rgb;

  int channels() const { return order == TensorChannels::gray ? 1 : 3; }
  size_t bytes() const { return Rect::of(size).area() * channels() * bytes_of(type); }
  // So many items as one plane, and the same as integers, for copying.
  PlaneShape plane(int slots) const;
  PlaneShape bits(int slots) const;
  bool operator==(const ItemShape&) const = default;
};

struct TensorRequest {
  Picture input;
  ItemShape shape;
  int slots = 1;
  // Without a placement, an item is all border. The slots after the items are zeros.
  std::vector<Framing> items;
  ScalerSettings scaler;
  uint32_t border_color = 0;

  bool operator==(const TensorRequest&) const = default;
};

Plan plan_tensor(const TensorRequest& request);
// Tiny plans that use every program that such a request could need, whatever its items.
std::vector<Plan> possible_plans(TensorRequest request);

// Copies one item from each input into the first slots, and clears the rest.
Plan plan_batch(const ItemShape& shape, int inputs, int slots);

}  // namespace clvideo
