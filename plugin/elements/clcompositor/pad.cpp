#include "elements/clcompositor/pad.hpp"

namespace clvideo {
namespace {

struct GstClCompositorPad {
  GstVideoAggregatorPad parent;
  CompositorPad* state;
};
struct GstClCompositorPadClass {
  GstVideoAggregatorPadClass parent;
};
G_DEFINE_TYPE(GstClCompositorPad, gst_cl_compositor_pad, GST_TYPE_VIDEO_AGGREGATOR_PAD)

// Sums of positions and sizes then stay inside an int.
constexpr int kFarthestTile = 1 << 28;

std::vector<GParamSpec*> tile_properties() {
  const GType operators = register_enum(
      "GstClvideoOperator", {{"source", "Replaces what lies below"}, {"over", "Lies over it"}});
  const GType policies = register_enum(
      "GstClvideoSizingPolicy",
      {{"none", "Fills its rectangle"}, {"keep-aspect-ratio", "Fits inside it, in the middle"}});
  const auto pixels = [](const char* name, const char* nick, const char* blurb, int usual) {
    return g_param_spec_int(name, nick, blurb, G_MININT, G_MAXINT, usual, kControllable);
  };
  return {
      pixels("xpos", "X position", "Of the picture's left edge", 0),
      pixels("ypos", "Y position", "Of the picture's top edge", 0),
      pixels("width", "Width", "Of the picture; 0 or less keeps the input's", -1),
      pixels("height", "Height", "Of the picture; 0 or less keeps the input's", -1),
      g_param_spec_double("alpha", "Alpha", "The picture's opacity", 0, 1, 1, kControllable),
      g_param_spec_enum("operator", "Operator", "How the picture joins those below it", operators,
                        1, kControllable),
      g_param_spec_enum("sizing-policy", "Sizing policy",
                        "How the picture takes its width and height", policies, 0, kControllable)};
}

std::unique_ptr<Settings> read_tile_properties(const Properties::Reader& read) {
  const auto pixels = [&](const char* name) {
    return std::clamp(read.integer(name), -kFarthestTile, kFarthestTile);
  };
  auto settings = std::make_unique<PadProperties>();
  settings->corner = {pixels("xpos"), pixels("ypos")};
  settings->size = {pixels("width"), pixels("height")};
  settings->keeps_aspect = read.choice<int>("sizing-policy") == 1;
  settings->blending = {read.number("alpha"), read.choice<int>("operator") == 0};
  return settings;
}

void gst_cl_compositor_pad_class_init(GstClCompositorPadClass* klass) {
  GObjectClass* object = G_OBJECT_CLASS(klass);
  object->set_property = [](GObject* pad, guint, const GValue* value, GParamSpec* spec) {
    CompositorPad::of(pad).properties.set(spec->name, value);
  };
  object->get_property = [](GObject* pad, guint, GValue* value, GParamSpec* spec) {
    CompositorPad::of(pad).properties.get(spec->name, value);
  };
  object->finalize = [](GObject* pad) {
    delete &CompositorPad::of(pad);
    G_OBJECT_CLASS(gst_cl_compositor_pad_parent_class)->finalize(pad);
  };
  guint id = 0;
  for (GParamSpec* spec : tile_properties()) g_object_class_install_property(object, ++id, spec);
  // The base class would map each frame on the host.
  klass->parent.prepare_frame = nullptr;
  klass->parent.clean_frame = nullptr;
}

void gst_cl_compositor_pad_init(GstClCompositorPad* self) {
  self->state = new CompositorPad{{G_OBJECT_GET_CLASS(self), read_tile_properties}};
}

}  // namespace

Rect PadProperties::placement(const GstVideoInfo& input, int output_par_n, int output_par_d) const {
  const Size box{size.width > 0 ? size.width : input.width,
                 size.height > 0 ? size.height : input.height};
  const Size shape = keeps_aspect ? Size{input.width, input.height} : box;
  guint wide = 0;
  guint high = 0;
  if (gst_video_calculate_display_ratio(&wide, &high, shape.width, shape.height, input.par_n,
                                        input.par_d, output_par_n, output_par_d) == FALSE) {
    return {};
  }
  const auto scaled = [](int length, guint times, guint divisor) {
    return static_cast<int>(
        std::min<guint64>(gst_util_uint64_scale(length, times, divisor), kFarthestTile));
  };
  const Size by_width{box.width, scaled(box.width, high, wide)};
  if (!keeps_aspect) {
    const bool keeps_width = box.height % wide != 0 && box.width % high == 0;
    return Rect::at(corner,
                    keeps_width ? by_width : Size{scaled(box.height, wide, high), box.height});
  }
  if (by_width.height == 0) return {};
  const GstVideoRectangle picture{0, 0, by_width.width, by_width.height};
  const GstVideoRectangle room{0, 0, box.width, box.height};
  GstVideoRectangle fitted{};
  gst_video_center_rect(&picture, &room, &fitted, TRUE);
  return Rect::at({corner.x + fitted.x, corner.y + fitted.y}, {fitted.w, fitted.h});
}

GType CompositorPad::type() {
  return gst_cl_compositor_pad_get_type();
}

CompositorPad& CompositorPad::of(gpointer pad) {
  return *static_cast<GstClCompositorPad*>(pad)->state;
}

std::vector<ObjectPtr<GstPad>> sink_pads_of(gpointer element) {
  std::vector<ObjectPtr<GstPad>> pads;
  const auto keep = [](GstElement*, GstPad* pad, gpointer list) -> gboolean {
    static_cast<decltype(pads)*>(list)->emplace_back(GST_PAD(gst_object_ref(pad)));
    return TRUE;
  };
  gst_element_foreach_sink_pad(GST_ELEMENT(element), keep, &pads);
  return pads;
}

}  // namespace clvideo
