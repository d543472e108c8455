#include "plan/mix/mix_plan.hpp"

#include <numeric>

#include "plan/copy_plan.hpp"

namespace clvideo {
namespace {

bool is_opaque(const Tile& tile) {
  return tile.blending.opacity == 1 && !tile.picture.format.has_alpha;
}

// To whole chroma samples, or to the picture's edge.
Rect aligned(const Rect& area, const Picture& picture, bool grows) {
  const auto along = [&](Range range, int step, int size) -> Range {
    const auto up = [&](int edge) { return std::min(round_up(edge, step), size); };
    const auto down = [&](int edge) { return edge == size ? size : edge / step * step; };
    return grows ? Range{down(range.begin), up(range.end)}
                 : Range{up(range.begin), down(range.end)};
  };
  const Rect inside = area.within(Rect::of(picture.size));
  if (inside.empty()) return {};
  return {along(inside.x, picture.alignment().width, picture.size.width),
          along(inside.y, picture.alignment().height, picture.size.height)};
}

// A picture with no fields covers woven ones as it would a whole frame, and stays as sharp.
Operand as_one_frame(Operand operand) {
  if (operand.picture.scan != Scan::interleaved) return operand;
  operand.picture.scan = Scan::progressive;
  operand.picture.has_spare_chroma_row = false;
  return operand;
}

void add_background(PlanBuilder& builder, const Operand& output, Underlay background,
                    std::span<const Rect> parts) {
  constexpr std::array<uint32_t, 4> colors{0xff505050, 0xff000000, 0xffffffff, 0};
  const Picture& picture = output.picture;
  for (const Layer& layer : layers_of(output, fields_of(picture).front())) {
    Fill fill{
        codes_for(colors.at(static_cast<size_t>(background)), Encoding::of_codes(picture), layer)};
    Blend squares{{.matrix = {.columns = {}, .bias = fill.codes}}};
    squares.replaces = true;
    for (int channel = 0; channel < layer.view.channels && background == Underlay::checker;
         ++channel) {
      const bool is_rgb = picture.format.model == ColorModel::rgb;
      if (layer.components.at(channel) >= (is_rgb ? kAlpha : 1)) continue;
      // The squares have the codes 80 and 160, as RGB and as luma alike.
      const float dark = is_rgb ? fill.codes.at(channel) : std::ldexp(80.0F, layer.view.depth - 8);
      squares.matrix.bias.at(channel) = squares.matrix.columns.at(channel) = dark;
      squares.is_checkered = true;
    }
    for (const Rect& part : parts) {
      fill.jobs.push_back({.area = layer.covering(part), .target = layer.window});
      squares.jobs.push_back({fill.jobs.back()});
    }
    if (squares.is_checkered) {
      builder.add({{}, layer.view, std::move(squares)});
    } else {
      builder.add({{}, layer.view, std::move(fill)});
    }
  }
}

void add_tile(PlanBuilder& builder, const Operand& from, const Operand& output, const Tile& tile,
              const Rect& shown) {
  const bool has_fields = from.picture.scan != Scan::progressive;
  const Operand to = (has_fields ? output : as_one_frame(output)).window(shown);
  Framing framing = tile.framing;
  const Position corner = framing.placement.corner();
  framing.placement =
      Rect::at({corner.x - shown.x.begin, corner.y - shown.y.begin}, framing.placement.size());

  ScalerSettings scaler = tile.scaler;
  const bool hides_all = is_opaque(tile) || (tile.blending.replaces && tile.blending.opacity == 1);
  if (!hides_all || !framing.placement.contains(Rect::of(shown.size())))
    scaler.blending = tile.blending;
  const std::vector<int> sources = fields_of(from.picture);
  for (const int field : fields_of(to.picture)) {
    // Where the output has no such field, the input's first stands for the picture.
    const int source = std::ranges::count(sources, field) > 0 ? field : sources.front();
    Scaler(builder, from, to, scaler, source, field).scale(framing);
  }
}

}  // namespace

std::vector<Rect> left_showing(const Rect& area, std::span<const Tile> above,
                               const Picture& output) {
  std::vector<Rect> parts{aligned(area, output, true)};
  for (const Tile& tile : above) {
    if (!is_opaque(tile) && !tile.blending.replaces) continue;
    const Rect hidden = aligned(tile.framing.placement, output, false);
    for (const Rect& part : std::exchange(parts, {})) {
      if (part.meets(hidden)) {
        std::ranges::copy(part.around(hidden.within(part)), std::back_inserter(parts));
      } else if (!part.empty()) {
        parts.push_back(part);
      }
    }
  }
  std::erase_if(parts, std::mem_fn(&Rect::empty));
  return parts;
}

Plan plan_mix(const MixRequest& request) {
  PlanBuilder builder;
  const Operand output = begin_output(builder, request.output);
  const std::span<const Tile> tiles = request.tiles;
  int input = 0;
  if (request.background == Underlay::input) {
    add_copy(builder, add_input(builder, request.input, input++), output);
  } else {
    add_background(builder, as_one_frame(output), request.background,
                   left_showing(Rect::of(request.output.size), tiles, request.output));
  }
  for (size_t i = 0; i < tiles.size(); ++i, ++input) {
    const std::vector<Rect> parts =
        left_showing(tiles[i].framing.placement, tiles.subspan(i + 1), request.output);
    if (parts.empty()) continue;
    const Rect shown =
        std::accumulate(parts.begin(), parts.end(), parts.front(), std::mem_fn(&Rect::joined));
    add_tile(builder, add_input(builder, tiles[i].picture, input), output, tiles[i], shown);
  }
  add_spare_rows(builder, output);
  end_output(builder, output);
  return builder.finish();
}

std::vector<Plan> possible_plans(MixRequest request) {
  constexpr Size small{16, 16};
  const Rect all = Rect::of(small);
  request.output.size = request.input.size = {4 * small.width, 4 * small.height};
  std::vector<Plan> plans;
  for (const Rect& placement : {all, Rect{{0, 24}, {0, 24}}}) {
    for (const Blending blending :
         {Blending{}, {.opacity = 0.5}, {.replaces = true}, {0.5, true}}) {
      if (request.background == Underlay::input && blending.replaces) continue;
      for (Tile tile : request.tiles) {
        tile.picture.size = small;
        tile.framing = {all, placement};
        tile.blending = blending;
        plans.push_back(plan_mix({request.output, request.background, request.input, {tile}}));
      }
    }
  }
  if (request.background == Underlay::input) return plans;
  for (const Underlay background : {Underlay::checker, Underlay::black})
    plans.push_back(plan_mix({request.output, background}));
  return plans;
}

}  // namespace clvideo
