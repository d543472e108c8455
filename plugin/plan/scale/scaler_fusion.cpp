// Scaling in linear light as one pass. On a GPU, a large frame of floats takes longer to write and
// read than to compute, and much memory.
#include "plan/scale/layer_maps.hpp"
#include "plan/scale/scaler.hpp"

namespace clvideo {
namespace {

// A tile holds a block of the filter, and converts few pixels that its neighbours convert too.
bool suits_fusion(const Filter& filter) {
  const auto suits = [](const BlockTable& table) {
    constexpr int short_span = 20;
    return table.span() <= std::clamp(2 * table.advance(), short_span, DecodeResample::kWidestSpan);
  };
  return suits(*filter.x) && suits(*filter.y);
}

// Luma, and then two channels in one layer or two that share a grid. Returns those layers.
std::span<const Layer> chroma_layers(std::span<const Layer> layers) {
  if (layers.size() < 2 || layers[0].view.channels != 1) return {};
  if (layers[1].view.channels == 2) return layers.subspan(1, 1);
  const bool are_pair = layers.size() > 2 && layers[1].view.channels == 1 &&
                        layers[2].view.channels == 1 && layers[1].x == layers[2].x &&
                        layers[1].y == layers[2].y;
  return layers.subspan(1, are_pair ? 2 : 0);
}

}  // namespace

std::optional<Layer> Scaler::decode_and_scale(Source source, const Rect& area,
                                              const Framing& framing) {
  Layer scaled = luma_target();
  const Rect outputs = scaled.covering(visible(framing));
  if (!settings_.fuses_decoding || settings_.lut || source.encoding.fourth != Fourth::nothing ||
      outputs.empty())
    return std::nullopt;
  const Layer luma = source.holder_of(0);
  const auto [x, y] = axis_maps(luma, scaled, framing, outputs);
  DecodeResample fused{.decoded = area,
                       .filter = {table_for(x), table_for(y)},
                       .transposed = framing.orientation.transposed};
  if (!suits_fusion(fused.filter)) return std::nullopt;

  const Framing unchanged = Framing::unchanged(framing.crop);
  if (const std::span<const Layer> chroma = chroma_layers(source.layers); !chroma.empty()) {
    const auto [across, down] = axis_maps(chroma[0], luma, unchanged, area);
    // The host makes these tables, because the device's have room for a third tap.
    const BlocksPtr rows = scale_table(settings_.filter, down);
    if (rows->taps() <= 2 && !(shift_of(across) && shift_of(down)))
      fused.chroma = {builder_.keep(scale_table(settings_.filter, across)), builder_.keep(rows)};
  }
  if (!fused.chroma) source = gather(source, unchanged, luma, area);
  static_cast<Conversion&>(fused) = decoding(source);

  std::tie(scaled.view, scaled.window) = builder_.allocate_planar(outputs, 3);
  scaled.components = {0, 1, 2, kAlpha};
  Window target = scaled.window;
  target.x += outputs.x.begin;
  target.y += outputs.y.begin;
  fused.jobs = {source.job({.area = fused.filter.outputs(), .target = target})};
  builder_.add({source.views(), scaled.view, std::move(fused)});
  return scaled;
}

}  // namespace clvideo
