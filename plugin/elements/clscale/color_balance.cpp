#include "elements/clscale/color_balance.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"

namespace clvideo {
namespace {

// A channel runs so far each way from its property's default, for a change of 1.
constexpr int kBalanceSteps = 1000;

GParamSpecDouble* property_behind(GstColorBalance* balance, const GstColorBalanceChannel* channel) {
  GParamSpec* spec =
      g_object_class_find_property(G_OBJECT_GET_CLASS(balance), lower_case(channel->label).c_str());
  return G_IS_PARAM_SPEC_DOUBLE(spec) ? G_PARAM_SPEC_DOUBLE(spec) : nullptr;
}

// Each element has its own, because a channel has a signal of its own.
const GList* list_balance_channels(GstColorBalance* balance) {
  static const GQuark key = g_quark_from_static_string("clvideo-balance-channels");
  GST_OBJECT_LOCK(balance);
  auto* channels = static_cast<GList*>(g_object_get_qdata(G_OBJECT(balance), key));
  if (channels == nullptr) {
    for (const char* label : {"HUE", "SATURATION", "BRIGHTNESS", "CONTRAST"}) {
      auto* channel =
          GST_COLOR_BALANCE_CHANNEL(g_object_new(GST_TYPE_COLOR_BALANCE_CHANNEL, nullptr));
      channel->label = g_strdup(label);
      channel->min_value = -kBalanceSteps;
      channel->max_value = kBalanceSteps;
      channels = g_list_append(channels, channel);
    }
    g_object_set_qdata_full(G_OBJECT(balance), key, channels, [](gpointer old) {
      g_list_free_full(static_cast<GList*>(old), g_object_unref);
    });
  }
  GST_OBJECT_UNLOCK(balance);
  return channels;
}

gint balance_value(GstColorBalance* balance, GstColorBalanceChannel* channel) {
  const GParamSpecDouble* spec = property_behind(balance, channel);
  if (spec == nullptr) return 0;
  double value = 0;
  g_object_get(balance, spec->parent_instance.name, &value, nullptr);
  return static_cast<gint>(std::lround((value - spec->default_value) * kBalanceSteps));
}

void set_balance_value(GstColorBalance* balance, GstColorBalanceChannel* channel, gint value) {
  const GParamSpecDouble* spec = property_behind(balance, channel);
  value = std::clamp(value, -kBalanceSteps, kBalanceSteps);
  if (spec == nullptr || value == balance_value(balance, channel)) return;
  g_object_set(balance, spec->parent_instance.name,
               spec->default_value + 1.0 * value / kBalanceSteps, nullptr);
  gst_color_balance_value_changed(balance, channel, value);
}

}  // namespace

void add_color_balance(GType type) {
  const GInterfaceInfo info{[](gpointer table, gpointer) {
    auto& methods = *static_cast<GstColorBalanceInterface*>(table);
    methods.list_channels = list_balance_channels;
    methods.set_value = set_balance_value;
    methods.get_value = balance_value;
    methods.get_balance_type = [](GstColorBalance*) { return GST_COLOR_BALANCE_HARDWARE; };
  }};
  g_type_add_interface_static(type, GST_TYPE_COLOR_BALANCE, &info);
}

}  // namespace clvideo
