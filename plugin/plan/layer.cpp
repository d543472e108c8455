#include "plan/layer.hpp"

#include <tuple>

namespace clvideo {
namespace {

Layer empty_layer(const Operand& operand, const Component& component, int field) {
  const Picture& picture = operand.picture;
  const Size samples = picture.samples(component);
  const auto site = [](int sub, bool cosited) { return cosited ? 0.5 : sub / 2.0; };
  Layer layer{.view = {.frame = operand.frame,
                       .plane = component.plane,
                       .type = picture.format.type,
                       .channels = 0,
                       .step = component.step,
                       .depth = component.depth,
                       .shift = component.shift},
              .window = operand.corner_of(component),
              .x = {picture.size.width, samples.width, component.sub_x,
                    site(component.sub_x, picture.cosited_x)},
              .y = {picture.size.height, samples.height, component.sub_y,
                    site(component.sub_y, picture.cosited_y), field}};
  // A plane of one row has no bottom field, so that field of the output reads the top one's row.
  if (picture.scan == Scan::interleaved && (samples.height > 1 || operand.is_written)) {
    layer.y.count = (samples.height - field + 1) / 2;
    layer.window.y += field;
    layer.window.row_step = 2;
    layer.has_spare_row = field == 1 && picture.has_spare_row(component);
  }
  return layer;
}

}  // namespace

Range Grid::covering(Range luma) const {
  if (luma.empty()) return {};
  Range rows{luma.begin / sub, divide_up(luma.end, sub)};
  if (field != kWholeFrame) rows = {(rows.begin - field + 1) / 2, (rows.end - field + 1) / 2};
  if (luma.end >= extent) rows.end = count;
  return rows;
}

Rect Layer::covering_spare(const Rect& luma) const {
  if (!has_spare_row || luma.y.end <= y.count * y.pitch()) return {};
  return {x.covering(luma.x), {y.count, y.count + 1}};
}

int Layer::channel_of(int component) const {
  for (int channel = 0; channel < view.channels; ++channel) {
    if (components.at(channel) == component) return channel;
  }
  return -1;
}

Layer Layer::only(std::span<const int> channels) const {
  Layer part = *this;
  part.view.channels = static_cast<int>(channels.size());
  for (size_t i = 0; i < part.components.size(); ++i) {
    // Unused channels repeat the first, so that a kernel which reads them stays in the plane.
    const int channel = channels[i < channels.size() ? i : 0];
    part.view.offsets.at(i) = view.offsets.at(channel);
    part.components.at(i) = components.at(channel);
  }
  return part;
}

std::vector<int> fields_of(const Picture& picture) {
  if (picture.scan == Scan::progressive) return {kWholeFrame};
  if (picture.scan == Scan::interleaved) return {0, 1};
  return {picture.scan == Scan::top_field ? 0 : 1};
}

std::vector<Layer> layers_of(const Operand& operand, int field) {
  std::vector<std::pair<Component, int>> in_memory_order;
  for (int index = 0; index < 4; ++index) {
    if (const auto& component = operand.picture.format.components.at(index)) {
      in_memory_order.emplace_back(*component, index);
    }
  }
  std::ranges::sort(in_memory_order, {}, [](const auto& entry) {
    return std::tuple(entry.first.plane, entry.first.step, entry.first.offset);
  });

  std::vector<Layer> layers;
  for (const auto& [component, index] : in_memory_order) {
    if (layers.empty() || layers.back().view.plane != component.plane ||
        layers.back().view.step != component.step) {
      layers.push_back(empty_layer(operand, component, field));
      layers.back().view.offsets.fill(component.offset);
      layers.back().components.fill(index);
    }
    Layer& layer = layers.back();
    layer.view.offsets.at(layer.view.channels) = component.offset;
    layer.components.at(layer.view.channels++) = index;
  }
  return layers;
}

}  // namespace clvideo
