#include "plan/tensor/tensor_plan.hpp"

namespace clvideo {
namespace {

Operand slot_of(const ItemShape& shape, int slot) {
  PixelFormat format{shape.channels() == 1 ? ColorModel::gray : ColorModel::rgb, shape.type};
  for (int component = 0; component < shape.channels(); ++component) {
    const int place = shape.order == TensorChannels::bgr ? 2 - component : component;
    format.components.at(component) = {
        .offset = shape.is_planar ? place * shape.size.width * shape.size.height : place,
        .step = shape.is_planar ? 1 : shape.channels(),
        .depth = shape.type == SampleType::u8 ? 8 : 16};
  }
  return {.picture = {format, shape.size},
          .frame = FrameId::output(),
          .is_written = true,
          .is_window = true,
          .origin = {0, slot * shape.plane(1).rows}};
}

void clear_slots(PlanBuilder& builder, const PlaneShape& all, int first_row) {
  const Job rest{{{0, all.row_samples}, {first_row, all.rows}}};
  builder.add({{}, View::packed(FrameId::output(), 0, all.type, 1), Fill{.jobs = {rest}}});
}

}  // namespace

PlaneShape ItemShape::plane(int slots) const {
  return {.row_samples = size.width * (is_planar ? 1 : channels()),
          .rows = slots * size.height * (is_planar ? channels() : 1),
          .type = type,
          .raw = true,
          .is_dense = true};
}

PlaneShape ItemShape::bits(int slots) const {
  PlaneShape shape = plane(slots);
  if (type == SampleType::f32) shape.row_samples *= 2;
  shape.type = type == SampleType::u8 ? type : SampleType::u16;
  return shape;
}

Plan plan_tensor(const TensorRequest& request) {
  PlanBuilder builder;
  const Operand from = add_input(builder, request.input);
  const Rect item = Rect::of(request.shape.size);
  const Operand first = slot_of(request.shape, 0);
  const Layer layer = layers_of(first, kWholeFrame).front();
  Fill borders{codes_for(request.border_color, request.scaler.encoding_of(first.picture), layer)};
  int slot = 0;
  for (const Framing& framing : request.items) {
    const Operand to = slot_of(request.shape, slot++);
    const Rect picture = framing.placement.meets(item) ? framing.placement.within(item) : Rect{};
    // One field stands for an interlaced picture, so that nothing is combed.
    if (!picture.empty())
      Scaler(builder, from, to, request.scaler, fields_of(from.picture).front(), kWholeFrame)
          .scale(framing);
    for (const Rect& side : item.around(picture))
      borders.jobs.push_back({.area = side, .target = {.y = to.origin.y, .row_step = 1}});
  }
  builder.add({{}, layer.view, std::move(borders)});
  clear_slots(builder, request.shape.plane(request.slots), request.shape.plane(slot).rows);
  return builder.finish();
}

std::vector<Plan> possible_plans(TensorRequest request) {
  request.input.size = {16, 16};
  request.shape.size = {40, 40};
  const Rect all = Rect::of(request.input.size);
  std::vector<Plan> plans;
  // Only detections can leave slots empty, and they come with a curve.
  request.slots = 1;
  for (const Rect& placement : {all, Rect{{0, 24}, {0, 24}}, Rect{}}) {
    request.items = {{all, placement}};
    if (!placement.empty() || request.scaler.curve) plans.push_back(plan_tensor(request));
  }
  return plans;
}

Plan plan_batch(const ItemShape& shape, int inputs, int slots) {
  PlanBuilder builder;
  const PlaneShape item = shape.bits(1);
  for (int input = 0; input < inputs; ++input) {
    const Job all{.area = Rect::of({item.row_samples, item.rows}),
                  .target = {.y = input * item.rows, .row_step = 1}};
    builder.add({{View::packed(FrameId::input(input), 0, item.type, 1)},
                 View::packed(FrameId::output(), 0, item.type, 1),
                 Copy{{all}}});
  }
  clear_slots(builder, shape.bits(slots), inputs * item.rows);
  return builder.finish();
}

}  // namespace clvideo
