#include "plan/scale_plan.hpp"

#include "plan/blur_chain.hpp"
#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

Scaler scaler_for(PlanBuilder& builder, const ScaleRequest& request, int field) {
  return {builder,
          request.input,
          request.output,
          request.scaler,
          request.swaps_fields ? 1 - field : field,
          field};
}

std::array<Rect, 4> borders_of(const ScaleRequest& request, const Layer& layer) {
  return layer.area().around(
      layer.covering(request.framing.placement.within(Rect::of(request.output.size))));
}

void fill_borders(PlanBuilder& builder, const ScaleRequest& request, const Layer& layer) {
  Fill fill{codes_for(request.border_color, request.output, layer)};
  for (const Rect& side : borders_of(request, layer))
    fill.jobs.push_back({.area = side, .target = layer.window});
  builder.add({{}, layer.view, std::move(fill)});
}

void blur_in_place(PlanBuilder& builder, BlurFilters& filters, const ScaleRequest& request,
                   const Layer& layer, double sigma) {
  if (layer.area().empty() || sigma == 0) return;
  std::vector<Stage> stages = filters.stages(BlurMethod::gaussian, sigma, layer);
  // One stage would read samples that it had already overwritten.
  if (stages.size() == 1) stages.push_back(filters.unchanged(layer.area().size()));
  BlurChain(builder, layer, request.scaler.premultiply && request.output.format.has_alpha, &layer)
      .run(stages, borders_of(request, layer));
}

BlocksPtr in_one_step(const BlockTable* first, const BlockTable* second) {
  return std::make_shared<StoredBlocks>(composed(first->weights(), second->weights()));
}

// A wide blur starts by shrinking. If each layer of the backdrop is one plain pass, that pass folds
// into the shrinking, and the backdrop is never made at full size.
bool blur_while_scaling(PlanBuilder& builder, BlurFilters& filters, const ScaleRequest& request,
                        std::span<const Pass> scaling, const std::vector<Layer>& layers,
                        double sigma) {
  const auto is_plain = [&](const Pass& pass, const Layer& layer) {
    const auto* resampling = std::get_if<Resample>(&pass.operation);
    return resampling != nullptr && pass.sources[0].surface == Surface::input &&
           pass.target.surface == Surface::output && pass.target.plane == layer.view.plane &&
           pass.target.offsets == layer.view.offsets && !resampling->premultiply &&
           !resampling->transposed && !resampling->dither &&
           resampling->levels == levels_to_codes(layer.view) &&
           filters.stages(BlurMethod::gaussian, sigma, layer).size() > 2;
  };
  if (!std::ranges::equal(scaling, layers, is_plain)) return false;
  for (size_t i = 0; i < layers.size(); ++i) {
    const Resample::Job& job = std::get<Resample>(scaling[i].operation).jobs.front();
    std::vector<Stage> stages = filters.stages(BlurMethod::gaussian, sigma, layers[i]);
    stages[0] = {builder.keep(in_one_step(job.x, stages[0].x)),
                 builder.keep(in_one_step(job.y, stages[0].y))};
    BlurChain(builder, {.view = scaling[i].sources[0], .window = job.source}, false, &layers[i])
        .run(stages, borders_of(request, layers[i]));
  }
  return true;
}

void scale_backdrop(PlanBuilder& builder, BlurFilters& filters, const ScaleRequest& request,
                    const Backdrop& backdrop, int field) {
  const std::vector<Layer> layers = layers_of(request.output, Surface::output, field);
  Framing behind = request.framing;
  behind.placement = backdrop.placement;
  PlanBuilder trial;
  scaler_for(trial, request, field).scale(behind);
  if (blur_while_scaling(builder, filters, request, trial.passes(), layers, backdrop.sigma)) return;

  scaler_for(builder, request, field).scale(behind);
  for (const Layer& layer : layers) blur_in_place(builder, filters, request, layer, backdrop.sigma);
}

}  // namespace

Plan plan_scale(const ScaleRequest& request, BlurFilters& filters) {
  PlanBuilder builder;
  builder.keep(filters.begin_plan());
  const bool has_borders = !request.framing.placement.contains(Rect::of(request.output.size));
  for (const int field : fields_of(request.output)) {
    if (has_borders && request.backdrop)
      scale_backdrop(builder, filters, request, *request.backdrop, field);
    scaler_for(builder, request, field).scale(request.framing);
    // Last, where it can share the launch of a change of colour.
    if (has_borders && !request.backdrop) {
      for (const Layer& layer : layers_of(request.output, Surface::output, field))
        fill_borders(builder, request, layer);
    }
  }
  add_spare_rows(builder, request.output);
  return builder.finish();
}

}  // namespace clvideo
