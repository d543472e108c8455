#include "elements/common/properties.hpp"

#include "pipeline/context.hpp"

namespace clvideo {

Properties::Properties(GObjectClass* klass, ReadSettings read_own) : read_own_(read_own) {
  guint count = 0;
  const std::unique_ptr<GParamSpec*, FreeBytes> all(g_object_class_list_properties(klass, &count));
  for (GParamSpec* spec : std::span(all.get(), count)) {
    const bool inherited = !std::string_view(g_type_name(spec->owner_type)).starts_with("GstCl");
    if (inherited || (spec->flags & G_PARAM_WRITABLE) == 0) continue;
    g_param_value_set_default(spec, g_value_init(&values_[spec->name], spec->value_type));
  }
  if (values_.contains("device"))
    g_value_set_string(&values_.at("device"), default_device().c_str());
}

Properties::~Properties() {
  for (auto& [name, value] : values_) g_value_unset(&value);
}

void Properties::set(std::string_view name, const GValue* value, std::any parsed) {
  const std::lock_guard lock(mutex_);
  g_value_copy(value, &values_.at(name));
  parsed_[name] = std::move(parsed);
  snapshot_.reset();
}

void Properties::get(std::string_view name, GValue* value) const {
  const std::lock_guard lock(mutex_);
  g_value_copy(&values_.at(name), value);
}

SettingsPtr Properties::snapshot() const {
  const std::lock_guard lock(mutex_);
  if (snapshot_) return snapshot_;
  const Reader read(*this);
  std::unique_ptr<Settings> settings =
      read_own_ != nullptr ? read_own_(read) : std::make_unique<Settings>();
  if (values_.contains("device")) {
    settings->device = {read.string("device"),
                        !read.was_set("device"),
                        {read.choice<MemoryPath>("memory-path"), read.flag("profile")}};
  }
  return snapshot_ = std::move(settings);
}

std::string Properties::Reader::string(std::string_view name) const {
  const char* value = g_value_get_string(at(name));
  return value != nullptr ? value : "";
}

GType register_enum(const char* name, std::initializer_list<Choice> choices) {
  // clredact has some of clblur's properties too.
  if (const GType known = g_type_from_name(name)) return known;
  // The type system keeps this for good.
  GEnumValue* values = g_new0(GEnumValue, choices.size() + 1);
  int number = 0;
  for (const Choice& choice : choices) {
    values[number] = {number, choice.description, choice.nick};
    ++number;
  }
  return g_enum_register_static(name, values);  // NOLINT(clang-analyzer-unix.Malloc)
}

std::vector<GParamSpec*> common_properties() {
  const GType paths = register_enum("GstClvideoMemoryPath",
                                    {{"auto", "The best that the device has"},
                                     {"svm", "Shared virtual memory: frames are not copied"},
                                     {"image", "Frames are uploaded to images"},
                                     {"buffer", "Plain buffers, which every device has"}});
  return {
      g_param_spec_string(
          "device", "Device",
          "auto, gpu, cpu, an index, or part of a name (gst-clvideo-info lists them). "
          "GST_CLVIDEO_DEVICE replaces the default",
          "auto", kLive),
      g_param_spec_enum("memory-path", "Memory path", "How frames reach the device", paths, 0,
                        kLive),
      g_param_spec_boolean("profile", "Profile", "Time uploads, kernels and downloads, for stats",
                           FALSE, kLive),
      g_param_spec_boxed("stats", "Statistics",
                         "The device and path in use, and counts of frames, transfers and host "
                         "copies since the start",
                         GST_TYPE_STRUCTURE, kReadOnly),
  };
}

GParamSpec* premultiply_property() {
  return g_param_spec_boolean("premultiply", "Premultiply",
                              "Weight colour by alpha, so that transparent pixels leave no fringe",
                              TRUE, kLive);
}

}  // namespace clvideo
