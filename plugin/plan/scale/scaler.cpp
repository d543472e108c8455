#include "plan/scale/scaler.hpp"

#include <map>
#include <optional>
#include <tuple>

#include "plan/color/alpha_layers.hpp"
#include "plan/scale/layer_maps.hpp"

namespace clvideo {
namespace {

// A sampler errs by up to 1.9 codes when it blends on both axes at once, and by 0.9 on one.
void offer_to_sampler(PlanBuilder& builder, Resample::Job& job) {
  const Weights x = job.x->weights();
  const Weights y = job.y->weights();
  const FetchesPtr down = FetchTable::of(y, pairs_at_sixteenths(x) && pairs_at_sixteenths(y));
  const FetchesPtr across = down ? FetchTable::of(x, true) : nullptr;
  if (!across) return;
  job.x_fetches = builder.keep(across);
  job.y_fetches = builder.keep(down);
}

constexpr std::array kAllComponents{0, 1, 2, kAlpha};

Conversion::Matrix between(std::span<const int> from, std::span<const int> to,
                           const ColorMatrix& matrix) {
  Conversion::Matrix result{.columns = {}};
  for (size_t row = 0; row < to.size(); ++row) {
    const auto& terms = matrix.at(to[row]);
    result.bias.at(row) = static_cast<float>(terms[4]);
    for (size_t column = 0; column < from.size(); ++column)
      result.columns.at(4 * column + row) = static_cast<float>(terms.at(from[column]));
  }
  return result;
}

std::span<const int> components_of(const Layer& layer) {
  return std::span(layer.components).first(layer.view.channels);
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

Encoding ScalerSettings::encoding_of(const Picture& output) const {
  Encoding encoding = Encoding::of_codes(output);
  for (size_t component = 0; range && component < 3; ++component) {
    encoding.offset.at(component) = range->black.at(component);
    encoding.scale.at(component) = range->white.at(component) - range->black.at(component);
  }
  return encoding;
}

const Layer& Scaler::Source::holder_of(int component) const {
  return *std::ranges::find_if(layers,
                               [&](auto& layer) { return layer.channel_of(component) >= 0; });
}

std::vector<int> Scaler::Source::components() const {
  std::vector<int> all;
  for (const Layer& layer : layers)
    std::ranges::copy(components_of(layer), std::back_inserter(all));
  return all;
}

Scaler::Source Scaler::Source::with_only(const std::function<bool(int)>& is_needed) const {
  Source needed = *this;
  std::erase_if(needed.layers, [&](const Layer& layer) {
    return !premultiply && std::ranges::none_of(components_of(layer), is_needed);
  });
  if (needed.layers.empty()) needed.layers = {layers.front()};
  return needed;
}

std::vector<View> Scaler::Source::views() const {
  std::vector<View> all;
  std::ranges::transform(layers, std::back_inserter(all), &Layer::view);
  return all;
}

JoinJob Scaler::Source::job(const Job& place) const {
  JoinJob joined{place};
  for (size_t i = 0; i < layers.size(); ++i) joined.window_in(i) = layers[i].window;
  return joined;
}

Scaler::Scaler(PlanBuilder& builder, const Operand& from, const Operand& to,
               const ScalerSettings& settings, int input_field, int output_field)
    : builder_(builder),
      input_(from.picture),
      output_(to.picture),
      settings_(settings),
      input_is_whole_(!from.is_window),
      sources_(layers_of(from, input_field)),
      targets_(layers_of(to, output_field)) {}

void Scaler::scale(const Framing& framing) {
  Source source{sources_, Encoding::of_samples(input_), settings_.premultiply && takes_alpha()};
  if (settings_.color_transform && settings_.scale_in_linear_light) {
    scale_in_linear_light(source, framing);
    return;
  }
  if (source.premultiply && source.layers.size() > 1)
    source.layers = with_alpha(builder_, source.layers);
  if (settings_.color_transform || settings_.lut) {
    scale_through_rgb(source, framing, false);
  } else {
    convert(source, framing);
  }
}

void Scaler::scale_in_linear_light(const Source& source, const Framing& framing) {
  const Layer& luma = source.holder_of(0);
  const Rect area = readable(luma, framing.crop);
  if (const std::optional<Layer> scaled = decode_and_scale(source, area, framing)) {
    scale_through_rgb({{*scaled}, linear(source)}, Framing::unchanged(visible(framing)), true);
    return;
  }
  const Source gathered = gather(source, Framing::unchanged(framing.crop), luma, area);
  scale_through_rgb(convert_to_scratch(gathered, area, decoding(gathered), linear(gathered)),
                    framing, true);
}

void Scaler::scale_through_rgb(Source source, const Framing& framing, bool is_linear) {
  const Layer grid = luma_target();
  const Rect area = grid.covering(visible(framing));
  source = gather(source, framing, grid, area);
  Conversion conversion = is_linear ? Conversion{} : decoding(source);
  if (const auto& transform = settings_.color_transform) {
    conversion.tone = transform->tone;
    conversion.gamut = transform->gamut;
    conversion.encode = transform->encode;
  }
  if (targets_.size() == 1 && !settings_.blending) {
    conversion.last_matrix =
        between(kAllComponents, components_of(grid), to_output(linear(source)));
    conversion.dither = dithers(grid);
    add_conversion(source, grid, area, std::move(conversion));
    return;
  }
  Encoding codes = Encoding::of_codes(output_);
  if (takes_alpha()) codes.fourth = Fourth::alpha;
  conversion.last_matrix =
      between(kAllComponents, kAllComponents, color_matrix(linear(source), codes));
  convert(convert_to_scratch(source, area, std::move(conversion), codes),
          Framing::unchanged(visible(framing)));
}

void Scaler::convert(const Source& source, const Framing& framing) {
  const ColorMatrix matrix = to_output(source.encoding);
  if (settings_.blending || settings_.range || !scale_unmixed(source, framing, matrix))
    scale_mixed(source, framing, matrix);
}

ColorMatrix Scaler::to_output(const Encoding& from) const {
  return settings_.balance.after(color_matrix(from, settings_.encoding_of(output_)), output_);
}

bool Scaler::takes_alpha() const {
  return input_.format.has_alpha &&
         (output_.format.has_alpha || (settings_.blending && !settings_.blending->replaces));
}

// RGB in 0..1.
Encoding Scaler::linear(const Source& source) {
  return {.fourth = source.encoding.fourth};
}

Conversion Scaler::decoding(const Source& gathered) const {
  const ColorMatrix matrix = color_matrix(gathered.encoding, linear(gathered));
  const auto& transform = settings_.color_transform;
  return {.matrix = between(gathered.components(), kAllComponents, matrix),
          .lut = settings_.lut,
          .decode = transform ? transform->decode : nullptr,
          .clips = transform && transform->clips};
}

Scaler::Source Scaler::convert_to_scratch(const Source& gathered, const Rect& area,
                                          Conversion conversion, Encoding encoding) {
  Layer all{
      .x = gathered.layers.front().x, .y = gathered.layers.front().y, .components = kAllComponents};
  const int channels = encoding.fourth == Fourth::nothing ? 3 : 4;
  if (const Layer& only = gathered.layers.front();
      only.view.is_planar_scratch() && only.view.channels == channels) {
    // Nothing else reads it, so the results take its place.
    all.view = only.view;
    all.window = only.window;
  } else if (gathered.premultiply) {
    all.view = View::floats(4);
    all.window = builder_.allocate(area, 4);
  } else {
    std::tie(all.view, all.window) = builder_.allocate_planar(area, channels);
  }
  add_conversion(gathered, all, area, std::move(conversion));
  return {{all}, encoding, gathered.premultiply};
}

void Scaler::add_conversion(const Source& gathered, const Layer& to, const Rect& area,
                            Conversion conversion) {
  if (area.empty()) return;
  if (const auto& range = settings_.range; range && !to.view.is_intermediate()) {
    auto& [least, most] = conversion.limits.emplace();
    for (int channel = 0; channel < to.view.channels; ++channel) {
      const int component = to.components.at(channel);
      std::tie(least.at(channel), most.at(channel)) =
          std::minmax({static_cast<float>(range->black.at(component)),
                       static_cast<float>(range->white.at(component))});
    }
  }
  const JoinJob job = gathered.job({.area = area, .target = to.window});
  builder_.add({gathered.views(), to.view, ConvertColor{std::move(conversion), {job}}});
}

// Where no output needs more than one input component, resampling goes straight to the output.
bool Scaler::scale_unmixed(const Source& source, const Framing& framing,
                           const ColorMatrix& matrix) {
  for (const Layer& target : targets_) {
    if (source.premultiply && (target.view.channels != 4 || source.layers.size() > 1)) return false;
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
  std::vector<Source> gathered;
  for (const Layer& target : targets_) {
    const Rect area = target.covering(visible(framing));
    auto on_grid = std::ranges::find_if(gathered, [&](const Source& each) {
      return each.layers.front().x == target.x && each.layers.front().y == target.y;
    });
    const auto is_needed = [&](int input) {
      return (input == kAlpha && takes_alpha()) ||
             std::ranges::any_of(targets_, [&](const Layer& each) {
               return each.x == target.x && each.y == target.y &&
                      std::ranges::any_of(components_of(each),
                                          [&](int row) { return matrix.at(row).at(input) != 0; });
             });
    };
    if (on_grid == gathered.end()) {
      const Source needed = source.with_only(is_needed);
      on_grid = gathered.insert(on_grid, gather(needed, framing, target, area));
    }
    Conversion conversion{.matrix = between(on_grid->components(), components_of(target), matrix),
                          .dither = dithers(target)};
    if (settings_.blending) {
      add_blend(*on_grid, target, framing, std::move(conversion));
    } else {
      add_conversion(*on_grid, target, area, std::move(conversion));
    }
  }
}

Scaler::Source Scaler::gather(const Source& source, const Framing& framing, const Layer& grid,
                              const Rect& area) {
  Source gathered = source;
  for (Layer& layer : gathered.layers)
    layer = on_grid(layer, grid, framing, area, source.premultiply);
  // Luma and chroma that each had alpha for company need it no more than once now.
  if (gathered.layers.size() == 2 && gathered.layers[1].view.channels == 4) {
    gathered.layers = {gathered.layers[0].only(std::array{0, kAlpha}),
                       gathered.layers[1].only(std::array{0, 1})};
  }
  return gathered;
}

Layer Scaler::on_grid(const Layer& from, const Layer& grid, const Framing& framing,
                      const Rect& area, bool premultiply) {
  Layer to{from.view, from.window, grid.x, grid.y, from.components};
  if (area.empty()) return to;
  const auto [x, y] = axis_maps(from, grid, framing, area);
  const std::optional<int> left = shift_of(x);
  const std::optional<int> top = shift_of(y);
  if (left && top && !framing.orientation.transposed) {
    to.window.x += *left - area.x.begin;
    to.window.y += (*top - area.y.begin) * to.window.row_step;
    return to;
  }
  std::tie(to.view, to.window) = builder_.allocate_for(area, from.view);
  builder_.add({{from.view}, to.view, resample(from, to, framing, area, premultiply)});
  to.view.channels = from.view.channels;
  return to;
}

Resample Scaler::resample(const Layer& from, const Layer& to, const Framing& framing,
                          const Rect& area, bool premultiply) {
  if (area.empty()) return {};
  const auto [x_map, y_map] = axis_maps(from, to, framing, area);
  Resample::Job job{{Rect::of({x_map.outputs, y_map.outputs}), from.window, to.window},
                    table_for(x_map),
                    table_for(y_map)};
  job.target.x += area.x.begin;
  job.target.y += area.y.begin * job.target.row_step;

  const bool weighs = premultiply && from.view.channels == 4;
  const bool transposed = framing.orientation.transposed;
  const bool codes_unchanged = from.view.type == SampleType::u8 && to.view.type == SampleType::u8 &&
                               input_.color.full_range == output_.color.full_range &&
                               settings_.balance == Balance{};
  // The sampler repeats the edges of the whole plane, so it cannot serve a field or a window.
  const bool is_whole_plane = from.window.row_step == 1 && input_is_whole_;
  if (!settings_.curve && settings_.filter.is_bilinear() && codes_unchanged && !weighs &&
      !transposed && is_whole_plane) {
    offer_to_sampler(builder_, job);
  }
  return {{.alpha = weighs ? from.channel_of(kAlpha) : kNoChannel,
           .premultiply = weighs,
           .unpremultiply = weighs,
           .transposed = transposed},
          {job}};
}

const BlockTable* Scaler::table_for(const AxisMap& map) {
  for (const auto& [known, table] : tables_) {
    if (known == map) return table;
  }
  const BlockTable* table = builder_.keep(scale_table(settings_.filter, map, settings_.curve));
  return tables_.emplace_back(map, table).second;
}

Layer Scaler::luma_target() const {
  return Source{.layers = targets_}.holder_of(0);
}

Rect Scaler::visible(const Framing& framing) const {
  return framing.placement.within(Rect::of(output_.size));
}

bool Scaler::dithers(const Layer& target) const {
  const int input_depth = input_.format.components[0].value_or(Component{}).depth;
  return settings_.dither && !is_float(target.view.type) && target.view.depth < input_depth;
}

}  // namespace clvideo
