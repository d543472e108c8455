#include "plan/scale/scale_plan.hpp"

#include "plan/blur/blur_chain.hpp"
#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

BlocksPtr in_one_step(const BlockTable* first, const BlockTable* second) {
  return std::make_shared<StoredBlocks>(composed(first->weights(), second->weights()));
}

// Plans one field of the output: the picture, and its borders or its backdrop.
class ScalePlanner {
 public:
  ScalePlanner(PlanBuilder& builder, const Operand& from, const Operand& to, const Scaling& scaling,
               BlurFilters& filters, int field)
      : builder_(builder),
        from_(from),
        to_(to),
        scaling_(scaling),
        filters_(filters),
        field_(field),
        layers_(layers_of(to, field)) {}

  void plan() {
    const bool has_borders = !scaling_.framing.placement.contains(Rect::of(to_.picture.size));
    if (has_borders && scaling_.backdrop) scale_backdrop(*scaling_.backdrop);
    scale(builder_, scaling_.framing);
    // The borders come last, where they can share the launch of a change of colour.
    if (has_borders && !scaling_.backdrop) {
      for (const Layer& layer : layers_) fill_borders(layer);
    }
  }

 private:
  void scale(PlanBuilder& builder, const Framing& framing) const {
    const int source_field = scaling_.swaps_fields ? 1 - field_ : field_;
    Scaler(builder, from_, to_, scaling_.scaler, source_field, field_).scale(framing);
  }

  std::array<Rect, 4> borders_of(const Layer& layer) const {
    return layer.area().around(
        layer.covering(scaling_.framing.placement.within(Rect::of(to_.picture.size))));
  }

  void fill_borders(const Layer& layer) {
    Fill fill{codes_for(scaling_.border_color, Encoding::of_codes(to_.picture), layer)};
    for (const Rect& side : borders_of(layer))
      fill.jobs.push_back({.area = side, .target = layer.window});
    builder_.add({{}, layer.view, std::move(fill)});
  }

  void scale_backdrop(const Backdrop& backdrop) {
    Framing behind = scaling_.framing;
    behind.placement = backdrop.placement;
    PlanBuilder trial;
    scale(trial, behind);
    if (blur_while_scaling(trial.passes(), backdrop.sigma)) return;

    scale(builder_, behind);
    for (const Layer& layer : layers_) blur_in_place(layer, backdrop.sigma);
  }

  void blur_in_place(const Layer& layer, double sigma) {
    if (layer.area().empty() || sigma == 0) return;
    std::vector<Stage> stages = filters_.stages(BlurMethod::gaussian, sigma, layer);
    // One stage would read samples that it had already overwritten.
    if (stages.size() == 1) stages.push_back(filters_.unchanged(layer.area().size()));
    BlurChain(builder_, layer, scaling_.scaler.premultiply && to_.picture.format.has_alpha, &layer)
        .run(stages, borders_of(layer));
  }

  // A wide blur starts by shrinking. If each layer of the backdrop is one plain pass, that pass
  // folds into the shrinking, and the backdrop is never made at full size.
  bool blur_while_scaling(std::span<const Pass> passes, double sigma) {
    const auto is_plain = [&](const Pass& pass, const Layer& layer) {
      const auto* resampling = std::get_if<Resample>(&pass.operation);
      return resampling != nullptr && !pass.sources[0].is_intermediate() &&
             !pass.target.is_intermediate() && pass.target.plane == layer.view.plane &&
             pass.target.offsets == layer.view.offsets && !resampling->premultiply &&
             !resampling->transposed && !resampling->dither &&
             resampling->levels == levels_to_codes(layer.view) &&
             filters_.stages(BlurMethod::gaussian, sigma, layer).size() > 2;
    };
    if (!std::ranges::equal(passes, layers_, is_plain)) return false;
    for (size_t i = 0; i < layers_.size(); ++i) {
      const Resample::Job& job = std::get<Resample>(passes[i].operation).jobs.front();
      std::vector<Stage> stages = filters_.stages(BlurMethod::gaussian, sigma, layers_[i]);
      stages[0] = {builder_.keep(in_one_step(job.x, stages[0].x)),
                   builder_.keep(in_one_step(job.y, stages[0].y))};
      BlurChain(builder_, {.view = passes[i].sources[0], .window = job.source}, false, &layers_[i])
          .run(stages, borders_of(layers_[i]));
    }
    return true;
  }

  PlanBuilder& builder_;
  const Operand& from_;
  const Operand& to_;
  const Scaling& scaling_;
  BlurFilters& filters_;
  int field_;
  std::vector<Layer> layers_;
};

}  // namespace

void add_scale(PlanBuilder& builder, const Operand& from, const Operand& to, const Scaling& scaling,
               BlurFilters& filters) {
  for (const int field : fields_of(to.picture))
    ScalePlanner(builder, from, to, scaling, filters, field).plan();
  add_spare_rows(builder, to);
}

Plan plan_scale(const ScaleRequest& request, BlurFilters& filters) {
  PlanBuilder builder;
  builder.keep(filters.begin_plan());
  const Operand from = add_input(builder, request.input);
  const Operand to = begin_output(builder, request.output);
  add_scale(builder, from, to, request.scaling, filters);
  end_output(builder, to);
  return builder.finish();
}

}  // namespace clvideo
