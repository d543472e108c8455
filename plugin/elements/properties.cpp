#include "elements/properties.hpp"

#include <gst/base/gstbasetransform.h>

#include "memory/holders.hpp"

namespace clvideo {

Properties::Properties(GObjectClass* klass) {
  guint count = 0;
  const std::unique_ptr<GParamSpec*, FreeBytes> all(g_object_class_list_properties(klass, &count));
  for (GParamSpec* spec : std::span(all.get(), count)) {
    const bool inherited = g_type_is_a(GST_TYPE_BASE_TRANSFORM, spec->owner_type) != FALSE;
    if (inherited || (spec->flags & G_PARAM_WRITABLE) == 0) continue;
    g_param_value_set_default(spec, g_value_init(&values_[spec->name], spec->value_type));
  }
}

Properties::~Properties() {
  for (auto& [name, value] : values_) g_value_unset(&value);
}

void Properties::set(std::string_view name, const GValue* value) {
  const std::lock_guard lock(mutex_);
  g_value_copy(value, &values_.at(name));
}

void Properties::get(std::string_view name, GValue* value) const {
  const std::lock_guard lock(mutex_);
  g_value_copy(&values_.at(name), value);
}

std::string Properties::Reader::string(std::string_view name) const {
  const char* value = g_value_get_string(at(name));
  return value != nullptr ? value : "";
}

GType register_enum(const char* name, std::initializer_list<Choice> choices) {
  // The type system keeps this for good.
  GEnumValue* values = g_new0(GEnumValue, choices.size() + 1);
  int number = 0;
  for (const Choice& choice : choices) {
    values[number] = {number, choice.description, choice.nick};
    ++number;
  }
  return g_enum_register_static(name, values);
}

GParamSpec* premultiply_property() {
  return g_param_spec_boolean("premultiply", "Premultiply",
                              "Weight colour by alpha, so that transparent pixels leave no fringe "
                              "(formats with alpha and no subsampling)",
                              TRUE, kLive);
}

}  // namespace clvideo
