#include "elements/clregions/pads.hpp"

#include "base/text.hpp"
#include "elements/common/properties.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {
namespace {

constexpr const char* kDefaultType = "mask";

struct GstClRegionsPad {
  GstPad parent;
  gint is_still;  // read and written atomically
};
struct GstClRegionsPadClass {
  GstPadClass parent;
};
G_DEFINE_TYPE(GstClRegionsPad, gst_cl_regions_pad, GST_TYPE_PAD)

gint* still_in(gpointer pad) {
  return &static_cast<GstClRegionsPad*>(pad)->is_still;
}

void gst_cl_regions_pad_class_init(GstClRegionsPadClass* klass) {
  G_OBJECT_CLASS(klass)->set_property = [](GObject* pad, guint, const GValue* value, GParamSpec*) {
    g_atomic_int_set(still_in(pad), g_value_get_boolean(value));
  };
  G_OBJECT_CLASS(klass)->get_property = [](GObject* pad, guint, GValue* value, GParamSpec*) {
    g_value_set_boolean(value, g_atomic_int_get(still_in(pad)));
  };
  g_object_class_install_property(
      G_OBJECT_CLASS(klass), 1,
      g_param_spec_boolean("still", "Still", "Each buffer stands for every frame until the next",
                           FALSE, kLive));
}

void gst_cl_regions_pad_init(GstClRegionsPad* /*pad*/) {}

struct GstClRegionsMaskPad {
  GstClRegionsPad parent;
  gint type;  // a GQuark, read and written atomically
};
struct GstClRegionsMaskPadClass {
  GstClRegionsPadClass parent;
};
G_DEFINE_TYPE(GstClRegionsMaskPad, gst_cl_regions_mask_pad, gst_cl_regions_pad_get_type())

gint* type_in(gpointer pad) {
  return &static_cast<GstClRegionsMaskPad*>(pad)->type;
}

void gst_cl_regions_mask_pad_class_init(GstClRegionsMaskPadClass* klass) {
  G_OBJECT_CLASS(klass)->set_property = [](GObject* pad, guint, const GValue* value, GParamSpec*) {
    g_atomic_int_set(type_in(pad), g_quark_from_string(g_value_get_string(value)));
  };
  G_OBJECT_CLASS(klass)->get_property = [](GObject* pad, guint, GValue* value, GParamSpec*) {
    g_value_set_string(value, g_quark_to_string(g_atomic_int_get(type_in(pad))));
  };
  g_object_class_install_property(
      G_OBJECT_CLASS(klass), 1,
      g_param_spec_string("type", "Type", "What clblur's roi selects this pad's masks by",
                          kDefaultType, kLive));
}

void gst_cl_regions_mask_pad_init(GstClRegionsMaskPad* pad) {
  pad->type = static_cast<gint>(g_quark_from_static_string(kDefaultType));
}

}  // namespace

void add_pad_templates(GstElementClass* klass) {
  const auto add = [&](const char* name, GstPadDirection direction, GstPadPresence presence,
                       const char* caps, GType type) {
    gst_element_class_add_pad_template(
        klass, gst_pad_template_new_with_gtype(name, direction, presence,
                                               CapsPtr(gst_caps_from_string(caps)).get(), type));
  };
  constexpr const char* any_video = "video/x-raw; video/x-raw(ANY)";
  add("src", GST_PAD_SRC, GST_PAD_ALWAYS, any_video, GST_TYPE_PAD);
  add("sink", GST_PAD_SINK, GST_PAD_ALWAYS, any_video, GST_TYPE_PAD);
  add("boxes_%u", GST_PAD_SINK, GST_PAD_REQUEST, any_video, gst_cl_regions_pad_get_type());
  add("mask_%u", GST_PAD_SINK, GST_PAD_REQUEST, "video/x-raw,format=GRAY8",
      gst_cl_regions_mask_pad_get_type());
}

GstPad* new_side_pad(GstElement* element, GstPadTemplate* kind, const char* name) {
  const auto is_taken = [&](const std::string& wanted) {
    return ObjectPtr<GstPad>(gst_element_get_static_pad(element, wanted.c_str())) != nullptr;
  };
  std::string chosen = name != nullptr ? name : GST_PAD_TEMPLATE_NAME_TEMPLATE(kind);
  if (chosen.ends_with("%u")) {
    const std::string stem = chosen.substr(0, chosen.size() - 2);
    unsigned number = 0;
    while (is_taken(text(stem, number))) ++number;
    chosen = text(stem, number);
  }
  return is_taken(chosen) ? nullptr : gst_pad_new_from_template(kind, chosen.c_str());
}

std::optional<GQuark> mask_type_of(GstPad* pad) {
  if (G_OBJECT_TYPE(pad) != gst_cl_regions_mask_pad_get_type()) return std::nullopt;
  return g_atomic_int_get(type_in(pad));
}

bool is_set_still(GstPad* pad) {
  return g_atomic_int_get(still_in(pad)) != FALSE;
}

void init_pads_as_children(gpointer child_proxy, gpointer /*data*/) {
  auto& methods = *static_cast<GstChildProxyInterface*>(child_proxy);
  methods.get_child_by_index = [](GstChildProxy* element, guint index) {
    GST_OBJECT_LOCK(element);
    gpointer pad = g_list_nth_data(GST_ELEMENT(element)->sinkpads, index);
    if (pad != nullptr) gst_object_ref(pad);
    GST_OBJECT_UNLOCK(element);
    return G_OBJECT(pad);
  };
  methods.get_children_count = [](GstChildProxy* element) -> guint {
    return GST_ELEMENT(element)->numsinkpads;
  };
}

}  // namespace clvideo
