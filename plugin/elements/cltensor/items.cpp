#include "elements/cltensor/items.hpp"

#include "elements/detections/detections.hpp"
#include "memory/formats/buffer_layout.hpp"

namespace clvideo {
namespace {

constexpr const char* kTensorMeta = "GstClvideoTensorMeta";

int nearest_pixel(double place) {
  return static_cast<int>(std::lround(std::clamp(place, -1e9, 1e9)));
}

// Of an upright picture that is `aspect` times as wide as high.
Rect fitted_in_item(double aspect, const TensorProperties& settings) {
  const Size item = settings.shape.size;
  Size size = item;
  const bool is_wider = aspect * item.height > item.width;
  if (settings.fit != Fit::stretch && is_wider == (settings.fit == Fit::inside)) {
    size.height = std::max(1, nearest_pixel(item.width / aspect));
  } else if (settings.fit != Fit::stretch) {
    size.width = std::max(1, nearest_pixel(item.height * aspect));
  }
  // An odd pixel of border goes after the picture, as in YOLO's letterbox.
  const auto start = [](int spare, double share) { return static_cast<int>(spare * share); };
  return Rect::at({start(item.width - size.width, settings.alignment.x),
                   start(item.height - size.height, settings.alignment.y)},
                  size);
}

struct UprightFrame {
  Rect visible;
  double pixel_aspect;
  Orientation turn;

  TensorItem item_for(const Box& box, const TensorProperties& settings) const {
    const Size size = turn.transposed ? visible.transposed().size() : visible.size();
    const Affine to_upright = Framing{visible, Rect::of(size), turn}.to_input().inverse();
    const Rect area = box.pixels();
    if (area.empty()) {
      const Point corner = to_upright(Point{box.x, box.y});
      return {.source = size, .to_source = {0, 0, corner.x, 0, 0, corner.y}};
    }
    const double aspect = pixel_aspect * area.x.size() / area.y.size();
    const Framing whole{area, fitted_in_item(turn.transposed ? 1 / aspect : aspect, settings),
                        turn};
    Framing inside = whole;
    if (!visible.contains(area)) {
      inside.crop = area.within(visible);
      const Box shown = whole.to_output(Box::of(inside.crop));
      inside.placement = {{nearest_pixel(shown.x), nearest_pixel(shown.right())},
                          {nearest_pixel(shown.y), nearest_pixel(shown.bottom())}};
      if (inside.crop.empty() || inside.placement.empty())
        return {.source = size, .to_source = to_upright.after(whole.to_input())};
    }
    return {.framing = inside, .source = size, .to_source = to_upright.after(inside.to_input())};
  }
};

}  // namespace

std::vector<TensorItem> items_in(GstBuffer* frame, const GstVideoInfo& info, Orientation turn,
                                 const TensorProperties& settings) {
  const UprightFrame upright{visible_area(frame, info), 1.0 * info.par_n / info.par_d, turn};
  std::vector<TensorItem> items;
  if (settings.roi.empty()) items.push_back(upright.item_for(Box::of(upright.visible), settings));
  for (const Detection& each :
       settings.roi.empty() ? Detections() : findings_in(frame).detections) {
    if (each.is_copy || each.confidence < settings.min_confidence ||
        !settings.roi.selects(g_quark_to_string(each.type)))
      continue;
    const Box& box = each.shape.box;
    TensorItem& item = items.emplace_back(upright.item_for(
        box.grown(settings.margin * box.width, settings.margin * box.height), settings));
    item.type = each.type;
    item.id = each.id;
  }
  for (TensorItem& item : items) item.time = GST_BUFFER_PTS(frame);
  return items;
}

void register_tensor_meta() {
  std::array<const gchar*, 1> no_tags{};
  gst_meta_register_custom(kTensorMeta, no_tags.data(), nullptr, nullptr, nullptr);
}

void add_tensor_meta(GstBuffer* batch, std::span<const TensorItem> items) {
  GValue all = G_VALUE_INIT;
  gst_value_array_init(&all, items.size());
  for (const auto& [framing, time, type, id, source, map] : items) {
    GValue entry = G_VALUE_INIT;
    g_value_take_boxed(
        g_value_init(&entry, GST_TYPE_STRUCTURE),
        gst_structure_new("item", "timestamp", G_TYPE_UINT64, time, "type", G_TYPE_STRING,
                          type != 0 ? g_quark_to_string(type) : "", "id", G_TYPE_INT, id,
                          "source-width", G_TYPE_INT, source.width, "source-height", G_TYPE_INT,
                          source.height, "xx", G_TYPE_DOUBLE, map.xx, "xy", G_TYPE_DOUBLE, map.xy,
                          "x0", G_TYPE_DOUBLE, map.x0, "yx", G_TYPE_DOUBLE, map.yx, "yy",
                          G_TYPE_DOUBLE, map.yy, "y0", G_TYPE_DOUBLE, map.y0, nullptr));
    gst_value_array_append_and_take_value(&all, &entry);
  }
  GstStructure* fields =
      gst_custom_meta_get_structure(gst_buffer_add_custom_meta(batch, kTensorMeta));
  gst_structure_set(fields, "count", G_TYPE_INT, static_cast<int>(items.size()), nullptr);
  gst_structure_take_value(fields, "items", &all);
}

}  // namespace clvideo
