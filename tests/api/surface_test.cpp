// What programs may rely on is recorded in surface.txt, a fact on each line.
#include <dlfcn.h>

#include <fstream>
#include <set>

#include "api/application.hpp"

namespace clvideo::test {
namespace {

using Facts = std::set<std::string>;

template <typename... Words>
std::string fact(const Words&... words) {
  std::ostringstream line;
  ((line << (line.tellp() > 0 ? " " : "") << words), ...);
  return line.str();
}

// Facts of one kind, or with "" all but those that are checked one by one.
Facts recorded(const std::string& kind) {
  std::ifstream file(g_getenv("CLVIDEO_SURFACE"));
  Facts facts;
  for (std::string line; std::getline(file, line);) {
    const bool apart = line.starts_with("caps ") || line.starts_with("symbol ");
    if (kind.empty() ? !apart : line.starts_with(kind + " ")) facts.insert(line);
  }
  EXPECT_FALSE(facts.empty()) << "CLVIDEO_SURFACE has no " << kind << " lines";
  return facts;
}

std::string range_of(GParamSpec* spec) {
  const auto of = [](const auto* typed) {
    return fact("from", typed->minimum, "to", typed->maximum);
  };
  if (G_IS_PARAM_SPEC_INT(spec)) return of(G_PARAM_SPEC_INT(spec));
  if (G_IS_PARAM_SPEC_UINT(spec)) return of(G_PARAM_SPEC_UINT(spec));
  if (G_IS_PARAM_SPEC_DOUBLE(spec)) return of(G_PARAM_SPEC_DOUBLE(spec));
  return "any";
}

void describe_property(const char* element, GParamSpec* spec, Facts& facts) {
  const std::string name = fact("property", element, spec->name);
  std::string line = fact(name, g_type_name(spec->value_type), range_of(spec));
  if ((spec->flags & G_PARAM_WRITABLE) != 0) {
    const GValue* value = g_param_spec_get_default_value(spec);
    line += G_VALUE_HOLDS_DOUBLE(value)
                ? fact(" default", g_value_get_double(value))
                : fact(" default", StringPtr(gst_value_serialize(value)).get());
  }
  if ((spec->flags & GST_PARAM_MUTABLE_PLAYING) != 0) line += " live";
  if ((spec->flags & GST_PARAM_CONTROLLABLE) != 0) line += " controllable";
  facts.insert(line);
  if (!G_IS_PARAM_SPEC_ENUM(spec)) return;
  const GEnumClass& choices = *G_PARAM_SPEC_ENUM(spec)->enum_class;
  for (const GEnumValue& choice : std::span(choices.values, choices.n_values))
    facts.insert(fact("enum", g_type_name(spec->value_type), choice.value, choice.value_nick));
}

void describe_element(const char* name, Facts& facts) {
  const ObjectPtr<GstElement> element(gst_element_factory_make(name, nullptr));
  facts.insert(fact("element", name, G_OBJECT_TYPE_NAME(element.get())));
  if (GST_IS_VIDEO_DIRECTION(element.get()))
    facts.insert(fact("element", name, "GstVideoDirection"));
  guint count = 0;
  g_autofree GParamSpec** specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element.get()), &count);
  for (GParamSpec* spec : std::span(specs, count)) {
    if (g_str_has_prefix(g_type_name(spec->owner_type), "GstCl") != FALSE)
      describe_property(name, spec, facts);
  }
  if (!facts.contains(fact("property", name, "stats GstStructure any"))) return;
  g_autoptr(GstStructure) stats = nullptr;
  g_object_set(element.get(), "profile", TRUE, nullptr);
  g_object_get(element.get(), "stats", &stats, nullptr);
  for (int i = 0; i < gst_structure_n_fields(stats); ++i) {
    const char* field = gst_structure_nth_field_name(stats, i);
    facts.insert(fact("stats", gst_structure_get_name(stats), field,
                      g_type_name(gst_structure_get_field_type(stats, field))));
  }
}

Facts present_facts() {
  // Counted in pointers, and so the same on every host.
  const auto place = [](size_t bytes) {
    return (bytes - sizeof GstClvideoAccess{}.stride) / sizeof(void*);
  };
  Facts facts{
      fact("struct GstClvideoAccess strides and", place(sizeof(GstClvideoAccess)), "pointers"),
      fact("struct GstClvideoAccess svm", offsetof(GstClvideoAccess, svm) / sizeof(void*), "buffer",
           offsetof(GstClvideoAccess, buffer) / sizeof(void*), "images",
           offsetof(GstClvideoAccess, images) / sizeof(void*), "offset",
           offsetof(GstClvideoAccess, offset) / sizeof(void*), "stride",
           offsetof(GstClvideoAccess, stride) / sizeof(void*), "ready",
           place(offsetof(GstClvideoAccess, ready))),
      fact("constants", GST_CAPS_FEATURE_MEMORY_CL_MEMORY, GST_CLVIDEO_CONTEXT_TYPE),
      fact("constants frame modes", GST_CLVIDEO_FRAME_NONE, GST_CLVIDEO_FRAME_SHARED,
           GST_CLVIDEO_FRAME_DEVICE),
      fact("constants frame flags", GST_CLVIDEO_FRAME_FLAG_NONE, GST_CLVIDEO_FRAME_FLAG_COPY_BACK)};
  GList* features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "clvideo");
  for (const GList* each = features; each != nullptr; each = each->next)
    describe_element(GST_OBJECT_NAME(each->data), facts);
  gst_plugin_feature_list_free(features);
  return facts;
}

TEST(Surface, HasAllThatWasRecordedAndNothingThatWasNot) {
  const Facts present = present_facts();
  const Facts promised = recorded("");
  for (const std::string& line : promised) EXPECT_TRUE(present.contains(line)) << "gone: " << line;
  for (const std::string& line : present)
    EXPECT_TRUE(promised.contains(line)) << "record: " << line;
}

TEST(Surface, TakesAndGivesTheRecordedCaps) {
  for (const std::string& line : recorded("caps")) {
    std::istringstream words(line);
    std::string kind;
    std::string places;
    std::string text;
    std::getline(words >> kind >> places >> std::ws, text);
    const CapsPtr caps(gst_caps_from_string(text.c_str()));
    ASSERT_TRUE(caps) << line;
    std::istringstream pads(places);
    for (std::string name, pad_name;
         std::getline(pads, name, ':') && std::getline(pads, pad_name, ',');) {
      const ObjectPtr<GstElement> element(gst_element_factory_make(name.c_str(), nullptr));
      const ObjectPtr<GstPad> pad(gst_element_get_static_pad(element.get(), pad_name.c_str()));
      const CapsPtr possible(gst_pad_get_pad_template_caps(pad.get()));
      EXPECT_TRUE(gst_caps_is_subset(caps.get(), possible.get()))
          << name << " " << pad_name << " " << text;
    }
  }
}

TEST(Surface, ExportsTheRecordedSymbols) {
  for (const std::string& line : recorded("symbol"))
    EXPECT_NE(dlsym(RTLD_DEFAULT, line.substr(line.find(' ') + 1).c_str()), nullptr) << line;
}

}  // namespace
}  // namespace clvideo::test
