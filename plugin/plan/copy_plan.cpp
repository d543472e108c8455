#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

// Fills `rows` of `to` with the rows of `from` that begin at `first`.
void copy_rows(PlanBuilder& builder, WholePlane from, const WholePlane& to, Range rows, int first) {
  from.window.y += first - rows.begin;
  const Job job{{{0, to.size.width}, rows}, from.window, to.window};
  builder.add({{from.view}, to.view, Copy{{job}}});
}

Operand without_spare_row(Operand operand) {
  operand.picture.has_spare_chroma_row = false;
  return operand;
}

}  // namespace

std::vector<WholePlane> whole_planes(const Operand& operand) {
  const std::vector<PlaneShape> shapes = plane_shapes(operand.picture);
  std::vector<WholePlane> planes(shapes.size());
  for (const auto& component : operand.picture.format.components) {
    if (!component) continue;
    const PlaneShape& shape = shapes[component->plane];
    Window corner = operand.corner_of(*component);
    corner.x = corner.x * component->step / shape.texel;
    planes[component->plane] = {
        View::packed(operand.frame, component->plane, shape.type, shape.texel),
        corner,
        {shape.row_samples / shape.texel, shape.rows}};
  }
  return planes;
}

void add_copy(PlanBuilder& builder, const Operand& from, const Operand& to) {
  const std::vector<WholePlane> sources = whole_planes(from);
  const std::vector<WholePlane> targets = whole_planes(to);
  for (size_t i = 0; i < targets.size(); ++i) {
    const int rows = std::min(sources[i].size.height, targets[i].size.height);
    copy_rows(builder, sources[i], targets[i], {0, rows}, 0);
  }
}

void add_spare_rows(PlanBuilder& builder, const Operand& output) {
  if (!output.picture.has_spare_chroma_row) return;
  const std::vector<WholePlane> written = whole_planes(without_spare_row(output));
  const std::vector<WholePlane> planes = whole_planes(output);
  for (size_t i = 0; i < planes.size(); ++i) {
    const int rows = written[i].size.height;
    copy_rows(builder, planes[i], planes[i], {rows, planes[i].size.height}, std::max(0, rows - 2));
  }
}

Plan plan_copy(const Picture& input, const Picture& output) {
  PlanBuilder builder;
  const Operand from = add_input(builder, input);
  const Operand to = begin_output(builder, output);
  add_copy(builder, from, input.size == output.size ? to : to.window(Rect::of(input.size)));
  if (!input.has_spare_chroma_row) add_spare_rows(builder, to);
  end_output(builder, to);
  return builder.finish();
}

}  // namespace clvideo
