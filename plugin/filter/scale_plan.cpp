#include "filter/scale_plan.hpp"

#include "filter/blur_chain.hpp"

namespace clvideo {
namespace {

void fill_borders(PlanBuilder& builder, const ScaleRequest& request, const Layer& layer) {
  const Rect all = layer.area();
  const Rect inner =
      layer.covering(request.framing.placement.within(Rect::of(request.output.size)));
  Pass pass{.operation = Operation::fill,
            .target = layer.view,
            .bias = codes_for(request.border_color, request.output, layer)};
  for (const Rect& side :
       {Rect{all.x, {0, inner.y.begin}}, Rect{all.x, {inner.y.end, all.y.end}},
        Rect{{0, inner.x.begin}, inner.y}, Rect{{inner.x.end, all.x.end}, inner.y}}) {
    pass.jobs.push_back({.area = side, .target = layer.window});
  }
  builder.add(std::move(pass));
}

void blur_in_place(PlanBuilder& builder, BlurFilters& filters, const Layer& layer, double sigma,
                   bool premultiply) {
  if (layer.area().empty() || sigma == 0) return;
  std::vector<Stage> stages = filters.stages(BlurMethod::gaussian, sigma, layer);
  // One stage would read samples that it had already overwritten.
  if (stages.size() == 1) stages.push_back(filters.unchanged(layer));
  BlurChain(builder, layer, premultiply).run_whole(stages, layer);
}

}  // namespace

Plan plan_scale(const ScaleRequest& request, BlurFilters& filters) {
  PlanBuilder builder;
  const bool has_borders = !request.framing.placement.contains(Rect::of(request.output.size));
  for (const int field : fields_of(request.output)) {
    Painter painter(builder, request.input, request.output, request.paint, field);
    const std::vector<Layer> layers = layers_of(request.output, Surface::output, field);
    if (has_borders && request.backdrop) {
      Framing behind = request.framing;
      behind.placement = request.backdrop->placement;
      painter.paint(behind);
      const bool premultiply = request.paint.premultiply && request.output.format.can_premultiply();
      for (const Layer& layer : layers) {
        blur_in_place(builder, filters, layer, request.backdrop->sigma, premultiply);
      }
    } else if (has_borders) {
      for (const Layer& layer : layers) fill_borders(builder, request, layer);
    }
    painter.paint(request.framing);
  }
  return builder.finish(request.output);
}

}  // namespace clvideo
