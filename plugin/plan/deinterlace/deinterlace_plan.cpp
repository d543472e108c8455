#include "plan/deinterlace/deinterlace_plan.hpp"

#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

constexpr size_t kShown = 2;

// Rows of single samples, whichever components they belong to.
std::vector<WholePlane> flat_planes(Operand operand) {
  operand.picture.has_spare_chroma_row = false;
  std::vector<WholePlane> planes = whole_planes(operand);
  for (const auto& component : operand.picture.format.components) {
    if (!component) continue;
    auto& [view, window, size] = planes[component->plane];
    window.x *= view.step;
    size.width *= view.step;
    view = View::packed(view.frame, view.plane, view.type, 1);
    view.depth = component->depth;
    view.shift = component->shift;
  }
  return planes;
}

std::array<int, 2> steps_in(const PixelFormat& format, size_t plane) {
  std::array<int, 2> steps{1, 1};
  for (const auto& component : format.components) {
    if (!component || std::cmp_not_equal(component->plane, plane)) continue;
    for (const int offset : {component->offset, component->offset + component->step})
      steps.at(offset % 2) = component->step;
  }
  return steps;
}

// A launch binds only so many inputs, and scratch besides.
Operand copied_to_scratch(PlanBuilder& builder, const Operand& from) {
  Operand copy{.picture = from.picture};
  const std::vector<PlaneShape> shapes = plane_shapes(from.picture);
  const int per_float = static_cast<int>(sizeof(float)) / bytes_of(from.picture.format.type);
  for (size_t i = 0; i < shapes.size(); ++i) {
    const Window floats = builder.allocate(
        Rect::of({divide_up(shapes[i].row_samples, per_float), shapes[i].rows}), 1);
    check_scratch(per_float * builder.scratch_in_use());
    copy.scratch_planes.at(i) = {floats.offset * per_float, floats.pitch * per_float, 0, 0, 1};
  }
  add_copy(builder, from, copy);
  return copy;
}

}  // namespace

Plan plan_deinterlace(const DeinterlaceRequest& request) {
  PlanBuilder builder;
  std::vector<std::vector<WholePlane>> inputs;
  for (const Picture& picture : request.inputs) {
    const Operand input = add_input(builder, picture, static_cast<int>(inputs.size()));
    const bool is_bound = inputs.size() < kInputMemories || input.frame.is_scratch();
    inputs.push_back(flat_planes(is_bound ? input : copied_to_scratch(builder, input)));
  }
  const Operand output = begin_output(builder, request.output);
  const std::vector<WholePlane> targets = flat_planes(output);

  // At the ends of a stream, a field that is missing gives way to the nearest of its parity.
  const DeinterlaceRequest::Timeline& known = request.fields;
  const int shown = known[kShown].value_or(0);
  const std::optional<int> before = known[1] ? known[1] : known[3];
  const DeinterlaceRequest::Timeline fields{known[0].value_or(shown), before, shown,
                                            known[3] ? known[3] : before, known[4].value_or(shown)};
  Deinterlace::Method method = request.method;
  if (method == Deinterlace::Method::bwdif && !(known[1] && known[3]))
    method = Deinterlace::Method::cubic;
  if (method == Deinterlace::Method::yadif && !before) method = Deinterlace::Method::linear;

  for (size_t plane = 0; plane < targets.size(); ++plane) {
    const auto& [view, window, size] = targets[plane];
    Deinterlace deinterlace{method, request.parity, size.height,
                            steps_in(request.output.format, plane)};
    std::vector<View> sources;
    for (size_t i = 0; i < fields.size(); ++i) {
      const int input = fields.at(i).value_or(shown);
      WholePlane field = inputs.at(input)[plane];
      // A plane of one row has no bottom field.
      if (!request.inputs[input].is_one_field() && field.size.height > 1) {
        const int parity = (request.parity + static_cast<int>(i)) % 2;
        field.window.y += parity;
        field.window.row_step = 2;
        field.size.height = (field.size.height - parity + 1) / 2;
      }
      sources.push_back(field.view);
      deinterlace.fields.at(i) = {field.window, field.size.height};
    }
    deinterlace.jobs = {
        {.area = Rect::of({size.width, divide_up(size.height, 2)}), .target = window}};
    builder.add({sources, view, std::move(deinterlace)});
  }
  end_output(builder, output);
  return builder.finish();
}

}  // namespace clvideo
