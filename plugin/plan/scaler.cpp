#include "plan/scaler.hpp"

#include <map>

namespace clvideo {
namespace {

// A crop can leave a field no row of its own, and then the nearest stands in.
Range readable(const Grid& grid, Range luma) {
  const Range covered = grid.covering(luma);
  if (!covered.empty()) return covered;
  const int nearest = std::min(covered.begin, grid.count - 1);
  return {nearest, nearest + 1};
}

Rect readable(const Layer& layer, const Rect& luma) {
  return {readable(layer.x, luma.x), readable(layer.y, luma.y)};
}

AxisMap axis_map(const Grid& from, Range crop, const Grid& to, Range placement, bool flipped,
                 Range outputs) {
  const double ratio = (flipped ? -1.0 : 1.0) * crop.size() / placement.size();
  const double first =
      (flipped ? crop.end : crop.begin) + ratio * (to.centre(outputs.begin) - placement.begin);
  return {.origin = (first - from.centre(0)) / from.pitch(),
          .step = ratio * to.pitch() / from.pitch(),
          .outputs = outputs.size(),
          .window = readable(from, crop)};
}

// A sampler errs by up to 1.9 codes when it blends on both axes at once, and by 0.9 on one.
void offer_to_sampler(Resample::Job& job) {
  const Weights& x = job.x->weights();
  const Weights& y = job.y->weights();
  FetchesPtr down = FetchTable::of(y, pairs_at_sixteenths(x) && pairs_at_sixteenths(y));
  FetchesPtr across = down ? FetchTable::of(x, true) : nullptr;
  if (!across) return;
  job.x_fetches = std::move(across);
  job.y_fetches = std::move(down);
}

Mix mix(const Layer& from, const Layer& to, const Rect& area, const ColorMatrix& matrix) {
  Mix mixing{.jobs = {{area, from.window, to.window}}};
  for (int row = 0; row < to.view.channels; ++row) {
    const auto& terms = matrix.at(to.components.at(row));
    mixing.bias.at(row) = static_cast<float>(terms[4]);
    for (int column = 0; column < from.view.channels; ++column) {
      mixing.matrix.at(4 * column + row) = static_cast<float>(terms.at(from.components.at(column)));
    }
  }
  return mixing;
}

constexpr int kConstant = -1;
constexpr int kSeveral = -2;

int sole_input(const ColorMatrix& matrix, int component) {
  int found = kConstant;
  for (int input = 0; input < 4; ++input) {
    if (matrix.at(component).at(input) != 0) found = found == kConstant ? input : kSeveral;
  }
  return found;
}

}  // namespace

const Layer& Scaler::Source::holder_of(int component) const {
  return *std::ranges::find_if(layers,
                               [&](auto& layer) { return layer.channel_of(component) >= 0; });
}

Scaler::Scaler(PlanBuilder& builder, const Picture& input, const Picture& output,
               const ScalerSettings& settings, int field)
    : builder_(builder),
      input_(input),
      output_(output),
      settings_(settings),
      field_(field),
      targets_(layers_of(output, Surface::output, field)) {}

void Scaler::scale(const Framing& framing) {
  const size_t mark = builder_.scratch_in_use();
  Source source{
      layers_of(input_, Surface::input, field_), Encoding::of_samples(input_),
      settings_.premultiply && input_.format.can_premultiply() && output_.format.has_alpha};
  if (source.premultiply && source.layers.size() > 1) {
    // Weighting by alpha needs all four components in one layer.
    const Layer& grid = source.layers.front();
    source = gather(source, Framing::unchanged(framing.crop), grid, readable(grid, framing.crop));
  }
  Framing remaining = framing;
  if (settings_.light) {
    source = through_linear_light(source, framing);
    remaining = Framing::unchanged(visible(framing));
  }
  const ColorMatrix matrix = color_matrix(source.encoding, Encoding::of_codes(output_));
  if (!scale_unmixed(source, remaining, matrix)) scale_mixed(source, remaining, matrix);
  builder_.release_to(mark);
}

Scaler::Source Scaler::through_linear_light(const Source& source, const Framing& framing) {
  const Layer grid = Source{.layers = targets_}.holder_of(0);
  const Rect area = grid.covering(visible(framing));
  Source scaled;
  if (settings_.scale_in_linear_light) {
    const Layer& luma = source.holder_of(0);
    const Rect cropped = readable(luma, framing.crop);
    Source unweighted = source;
    unweighted.premultiply = false;
    Source linear =
        decode(gather(unweighted, Framing::unchanged(framing.crop), luma, cropped), cropped);
    linear.premultiply = source.premultiply;
    scaled = gather(linear, framing, grid, area);
  } else {
    scaled = decode(gather(source, framing, grid, area), area);
  }
  const Layer& all = scaled.layers.front();
  Mix encoding = mix(all, all, area, settings_.light->gamut);
  encoding.encode = settings_.light->encode;
  builder_.add({{all.view}, all.view, std::move(encoding)});
  return scaled;
}

// In place, to linear RGB in 0..1.
Scaler::Source Scaler::decode(const Source& gathered, const Rect& area) {
  const Encoding rgb{.fourth = gathered.encoding.fourth};
  Layer linear = gathered.layers.front();
  linear.view = View::packed(Surface::scratch, 0, 4, 4);
  linear.components = {0, 1, 2, kAlpha};
  Mix decoding = mix(gathered.layers.front(), linear, area, color_matrix(gathered.encoding, rgb));
  decoding.decode = settings_.light->decode;
  builder_.add({{gathered.layers.front().view}, linear.view, std::move(decoding)});
  return {{linear}, rgb, gathered.premultiply};
}

// Where no output needs more than one input component, resampling goes straight to the output.
bool Scaler::scale_unmixed(const Source& source, const Framing& framing,
                           const ColorMatrix& matrix) {
  for (const Layer& target : targets_) {
    if (source.premultiply && target.view.channels != 4) return false;
    for (const int component : target.components) {
      if (sole_input(matrix, component) == kSeveral) return false;
    }
  }
  for (const Layer& target : targets_) {
    const Rect area = target.covering(visible(framing));
    // A constant rides along with another channel, at a gain of 0.
    int carrier = 0;
    for (const int component : target.components)
      carrier = std::max(carrier, sole_input(matrix, component));

    // For each source layer, its channels in memory order and the target channel that each feeds.
    std::map<const Layer*, std::multimap<int, int>> routes;
    for (int channel = 0; channel < target.view.channels; ++channel) {
      int input = sole_input(matrix, target.components.at(channel));
      if (input == kConstant) input = carrier;
      const Layer& holder = source.holder_of(input);
      routes[&holder].emplace(holder.channel_of(input), channel);
    }
    for (const auto& [holder, pairs] : routes) {
      std::vector<int> from_channels;
      std::vector<int> to_channels;
      for (const auto& [from, to] : pairs) {
        from_channels.push_back(from);
        to_channels.push_back(to);
      }
      const Layer from = holder->only(from_channels);
      const Layer to = target.only(to_channels);
      Resample resampling = resample(from, to, framing, area, source.premultiply);
      resampling.dither = dithers(target);
      auto& [gain, bias] = resampling.levels;
      for (size_t channel = 0; channel < gain.size(); ++channel) {
        const auto& terms = matrix.at(to.components.at(channel));
        gain.at(channel) = static_cast<float>(terms.at(from.components.at(channel)));
        bias.at(channel) = static_cast<float>(terms[4]);
      }
      builder_.add({{from.view}, to.view, std::move(resampling)});
    }
  }
  return true;
}

// A matrix and a filter commute, so each grid of the output mixes what was resampled onto it.
void Scaler::scale_mixed(const Source& source, const Framing& framing, const ColorMatrix& matrix) {
  std::vector<Layer> gathered;
  for (const Layer& target : targets_) {
    const Rect area = target.covering(visible(framing));
    auto on_grid = std::ranges::find_if(
        gathered, [&](const Layer& layer) { return layer.x == target.x && layer.y == target.y; });
    if (on_grid == gathered.end()) {
      on_grid = gathered.insert(on_grid, gather(source, framing, target, area).layers.front());
    }
    Mix mixing = mix(*on_grid, target, area, matrix);
    mixing.dither = dithers(target);
    builder_.add({{on_grid->view}, target.view, std::move(mixing)});
  }
}

Scaler::Source Scaler::gather(const Source& source, const Framing& framing, const Layer& grid,
                              const Rect& area) {
  Layer all{.view = View::packed(Surface::scratch, 0, 4, 4),
            .window = builder_.allocate(area, 4),
            .x = grid.x,
            .y = grid.y};
  std::vector<int> filled;
  for (const Layer& layer : source.layers) {
    for (int channel = 0; channel < layer.view.channels; ++channel) {
      all.components.at(filled.size()) = layer.components.at(channel);
      filled.push_back(static_cast<int>(filled.size()));
    }
    const Layer part = all.only(std::span(filled).last(layer.view.channels));
    builder_.add(
        {{layer.view}, part.view, resample(layer, part, framing, area, source.premultiply)});
  }
  return {{all.only(filled)}, source.encoding, source.premultiply};
}

Resample Scaler::resample(const Layer& from, const Layer& to, const Framing& framing,
                          const Rect& area, bool premultiply) {
  if (area.empty()) return {};
  const auto [transposed, flip_x, flip_y] = framing.orientation;
  const auto onto_x = [&, flip = flip_x](const Grid& grid, Range crop) {
    return table_for(axis_map(grid, crop, to.x, framing.placement.x, flip, area.x));
  };
  const auto onto_y = [&, flip = flip_y](const Grid& grid, Range crop) {
    return table_for(axis_map(grid, crop, to.y, framing.placement.y, flip, area.y));
  };
  const auto x = transposed ? onto_y(from.x, framing.crop.x) : onto_x(from.x, framing.crop.x);
  const auto y = transposed ? onto_x(from.y, framing.crop.y) : onto_y(from.y, framing.crop.y);

  Resample::Job job{{Rect::of({x->outputs(), y->outputs()}), from.window, to.window}, x, y};
  job.target.x += area.x.begin;
  job.target.y += area.y.begin * job.target.row_step;

  const int alpha = premultiply && from.view.channels == 4 ? from.channel_of(kAlpha) : -1;
  const bool codes_unchanged = from.view.sample_bytes == 1 && to.view.sample_bytes == 1 &&
                               input_.color.full_range == output_.color.full_range;
  if (settings_.filter.is_bilinear() && codes_unchanged && alpha < 0 && !transposed &&
      from.window.row_step == 1) {
    offer_to_sampler(job);
  }
  return {.premultiply = alpha,
          .unpremultiply = alpha,
          .transposed = transposed,
          .jobs = {std::move(job)}};
}

BlocksPtr Scaler::table_for(const AxisMap& map) {
  for (const auto& [known, table] : tables_) {
    if (known == map) return table;
  }
  const auto table = std::make_shared<BlockTable>(scale_weights(settings_.filter, map));
  return tables_.emplace_back(map, table).second;
}

Rect Scaler::visible(const Framing& framing) const {
  return framing.placement.within(Rect::of(output_.size));
}

bool Scaler::dithers(const Layer& target) const {
  const int input_depth = input_.format.components[0].value_or(Component{}).depth;
  return settings_.dither && target.view.depth < input_depth;
}

}  // namespace clvideo
