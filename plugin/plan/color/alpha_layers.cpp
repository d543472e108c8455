#include "plan/color/alpha_layers.hpp"

namespace clvideo {
namespace {

Layer channel_for(std::span<const Layer> planes, int component) {
  const auto holder = std::ranges::find_if(
      planes, [&](const Layer& layer) { return layer.channel_of(component) >= 0; });
  return holder->only(std::array{holder->channel_of(component)});
}

BlocksPtr means_onto(const Grid& pixels, const Grid& samples) {
  Weights weights({0, pixels.count}, Edge::repeat);
  const std::vector<double> taps(samples.sub, 1);
  for (int sample = 0; sample < samples.count; ++sample) weights.append(sample * samples.sub, taps);
  return std::make_shared<StoredBlocks>(weights);
}

Layer interleaved(PlanBuilder& builder, std::span<const Layer> planes, std::array<int, 3> colors) {
  Layer all = channel_for(planes, colors[0]);
  Layer alpha = channel_for(planes, kAlpha);
  if (all.x.sub * all.y.sub > 1 && !all.area().empty())
    alpha = averaged_onto(builder, alpha, all, all.area());
  const int depth = all.view.depth;
  all.view = View::floats(4);
  all.view.depth = depth;
  all.window = builder.allocate(all.area(), 4);
  all.components = {colors[0], colors[1], colors[2], kAlpha};

  std::vector<View> sources;
  ConvertColor::Job job{{.area = all.area(), .target = all.window}};
  for (const int component : all.components) {
    const Layer plane = component == kAlpha ? alpha : channel_for(planes, component);
    job.window_in(sources.size()) = plane.window;
    sources.push_back(plane.view);
  }
  builder.add({sources, all.view, ConvertColor{.jobs = {job}}});
  return all;
}

}  // namespace

Layer averaged_onto(PlanBuilder& builder, const Layer& alpha, const Layer& grid, const Rect& area) {
  Layer means = grid;
  std::tie(means.view, means.window) = builder.allocate_planar(area, 1);
  const Resample::Job job({area, alpha.window, means.window},
                          builder.keep(means_onto(alpha.x, grid.x)),
                          builder.keep(means_onto(alpha.y, grid.y)));
  builder.add({{alpha.view}, means.view, Resample{{}, {job}}});
  return means;
}

std::vector<Layer> with_alpha(PlanBuilder& builder, std::span<const Layer> planes) {
  const Layer chroma = channel_for(planes, 1);
  if (chroma.x.sub * chroma.y.sub == 1) return {interleaved(builder, planes, {0, 1, 2})};
  return {interleaved(builder, planes, {0, 0, 0}), interleaved(builder, planes, {1, 2, 2})};
}

std::pair<View, int> LayerGroup::result_for(const Layer& target, const BlurChain& chain) const {
  View view = chain.scratch_view();
  if (!source.view.is_intermediate()) return {view, chain.alpha_channel()};
  for (int channel = 0; channel < kAlpha; ++channel)
    view.offsets.at(channel) = source.channel_of(target.components.at(channel));
  return {view, target.components[0] == kAlpha ? kNoChannel : chain.alpha_channel()};
}

std::vector<LayerGroup> layer_groups(PlanBuilder& builder, std::span<const Layer> inputs,
                                     std::span<const Layer> outputs, bool has_planar_alpha) {
  std::vector<LayerGroup> groups;
  if (!has_planar_alpha) {
    for (size_t i = 0; i < inputs.size(); ++i) groups.push_back({inputs[i], {outputs[i]}});
    return groups;
  }
  for (const Layer& source : with_alpha(builder, inputs)) {
    groups.push_back({source});
    std::ranges::copy_if(
        outputs, std::back_inserter(groups.back().targets),
        [&](const Layer& target) { return target.x == source.x && target.y.sub == source.y.sub; });
  }
  return groups;
}

}  // namespace clvideo
