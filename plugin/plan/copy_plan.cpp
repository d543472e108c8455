#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

// Fills rows of an output plane from `from`, starting at its row `first`.
void copy_rows(PlanBuilder& builder, Surface from, size_t plane, const PlaneShape& shape,
               Range rows, int first) {
  const Job job{.area = {{0, shape.row_samples / shape.texel}, rows},
                .source = {.y = first - rows.begin, .row_step = 1}};
  builder.add({{every_bit_of(from, plane, shape)},
               every_bit_of(Surface::output, plane, shape),
               Copy{{job}}});
}

}  // namespace

View every_bit_of(Surface surface, size_t plane, const PlaneShape& shape) {
  return View::packed(surface, static_cast<int>(plane), shape.sample_bytes, shape.texel);
}

void add_copy(PlanBuilder& builder, const Picture& picture) {
  const std::vector<PlaneShape> shapes = plane_shapes(picture);
  for (size_t plane = 0; plane < shapes.size(); ++plane)
    copy_rows(builder, Surface::input, plane, shapes[plane], {0, shapes[plane].rows}, 0);
}

Plan plan_copy(const Picture& input, const Picture& output) {
  PlanBuilder builder;
  add_copy(builder, input.has_spare_chroma_row ? output : input);
  if (!input.has_spare_chroma_row) add_spare_rows(builder, output);
  return builder.finish();
}

void add_spare_rows(PlanBuilder& builder, const Picture& output) {
  if (!output.has_spare_chroma_row) return;
  Picture filtered = output;
  filtered.has_spare_chroma_row = false;
  const std::vector<PlaneShape> written = plane_shapes(filtered);
  const std::vector<PlaneShape> shapes = plane_shapes(output);
  for (size_t plane = 0; plane < shapes.size(); ++plane) {
    const int rows = written[plane].rows;
    copy_rows(builder, Surface::output, plane, shapes[plane], {rows, shapes[plane].rows},
              std::max(0, rows - 2));
  }
}

}  // namespace clvideo
