#include "plugin_search.hpp"

#include <dlfcn.h>

#include "base/text.hpp"
#include "child.hpp"
#include "pipeline/holders.hpp"
#include "places.h"

namespace clvideo::info {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPluginFile = "libgstclvideo.so";

struct OwnFiles {
  fs::path plugin;
  fs::path library_folder;
};

// Relative to this program, because a prefix can be moved or staged.
OwnFiles own_files() {
  const fs::path here = own_program().parent_path();
  const fs::path in_build = here.parent_path() / "plugin";
  std::error_code unreadable;
  if (fs::exists(in_build / kPluginFile, unreadable)) return {in_build / kPluginFile, in_build};
  const fs::path libdir =
      (here / fs::path(clvideo_libdir).lexically_relative(clvideo_bindir)).lexically_normal();
  return {libdir / "gstreamer-1.0" / kPluginFile, libdir};
}

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code absent;
  return fs::equivalent(a, b, absent);
}

std::string for_shell(const std::string& word) {
  return StringPtr(g_shell_quote(word.c_str())).get();
}

// GStreamer ignores a variable that is also set with its version.
std::string variable_in_force(const std::string& name) {
  return g_getenv((name + "_1_0").c_str()) != nullptr ? name + "_1_0" : name;
}

std::string line_that_prepends(const std::string& variable, const fs::path& folder) {
  const char* old = g_getenv(variable.c_str());
  const std::string rest = old != nullptr && *old != '\0' ? text(":", old) : "";
  return text("export ", variable, "=", for_shell(folder.string() + rest));
}

std::string line_that_drops_registry() {
  if (const char* file = g_getenv(variable_in_force("GST_REGISTRY").c_str()))
    return "rm " + for_shell(file);
  return text("rm ", for_shell(g_get_user_cache_dir()), "/gstreamer-1.0/registry.*.bin");
}

// What the child saw. If GStreamer has no clvideo, it tried our own file.
struct LoadedFiles {
  std::string plugin;
  std::string blacklisted;
  std::string library;
  std::string load_error;
};

std::pair<PluginStatus, std::string> judge_loaded(const LoadedFiles& seen, const OwnFiles& own) {
  const std::string own_file = own.plugin;
  const std::string set_path = text(
      "Run:\n", line_that_prepends(variable_in_force("GST_PLUGIN_PATH"), own.plugin.parent_path()));
  if (!seen.plugin.empty() && !is_same_file(seen.plugin, own.plugin)) {
    return {PluginStatus::other, text("GStreamer takes another clvideo, ", seen.plugin,
                                      ", and not ", own_file, ". ", set_path)};
  }
  if (!seen.load_error.empty()) {
    return {PluginStatus::broken, text("The plugin ", own_file, " does not load (", seen.load_error,
                                       "). Build and install clvideo again.")};
  }
  if (is_same_file(seen.blacklisted, own.plugin)) {
    return {PluginStatus::missing,
            text("GStreamer remembers that ", own_file, " once failed to load. Run:\n",
                 line_that_drops_registry())};
  }
  if (seen.plugin.empty())
    return {PluginStatus::missing, text("GStreamer does not find ", own_file, ". ", set_path)};
  // The elements are in the library, and the plugin file only registers them.
  if (!is_same_file(fs::path(seen.library).parent_path(), own.library_folder)) {
    return {PluginStatus::other,
            text("The plugin loads another clvideo's library, ", seen.library, ". Run:\n",
                 line_that_prepends("LD_LIBRARY_PATH", own.library_folder))};
  }
  return {PluginStatus::found, ""};
}

std::string file_of(const ObjectPtr<GstPlugin>& plugin) {
  const char* file = plugin ? gst_plugin_get_filename(plugin.get()) : nullptr;
  return file != nullptr ? file : "";
}

std::string library_behind(const std::string& loaded_plugin) {
  void* handle = dlopen(loaded_plugin.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  void* function = handle != nullptr ? dlsym(handle, "gst_clvideo_register_elements") : nullptr;
  Dl_info place{};
  return dladdr(function, &place) != 0 ? place.dli_fname : "";
}

}  // namespace

PluginFinding search_plugin() {
  if (clvideo_has_plugin_file == FALSE) return {};
  const OwnFiles own = own_files();
  PluginFinding finding{PluginStatus::broken, own.plugin};
  if (std::error_code unreadable; !fs::exists(own.plugin, unreadable)) {
    finding.advice = text("The plugin that belongs to this program, ", finding.own_file,
                          ", is not there. Build and install clvideo again.");
    return finding;
  }
  const ChildOutput output = run_child({text("--", kSearchOption)});
  if (output.records.empty()) {
    finding.advice = text("GStreamer could not load its plugins. ", output.mishap,
                          " To see which is at fault, run:\nGST_DEBUG=GST_PLUGIN_LOADING:5 "
                          "gst-inspect-1.0 clscale");
    return finding;
  }
  const Record& record = output.records.front();
  finding.found_file = record.at(0);
  std::tie(finding.status, finding.advice) =
      judge_loaded({record.at(0), record.at(1), record.at(2), record.at(3)}, own);
  return finding;
}

void search_plugin_as_child() {
  start_deadline();
  gst_init(nullptr, nullptr);
  GstRegistry* registry = gst_registry_get();
  LoadedFiles seen{file_of(ObjectPtr<GstPlugin>(gst_registry_find_plugin(registry, "clvideo")))};
  const ObjectPtr<GstPlugin> by_file(gst_registry_lookup(registry, kPluginFile));
  if (by_file && GST_OBJECT_FLAG_IS_SET(by_file.get(), GST_PLUGIN_FLAG_BLACKLISTED))
    seen.blacklisted = file_of(by_file);

  // The registry is a cache, and does not notice that a library has changed or gone.
  const std::string file = seen.plugin.empty() ? own_files().plugin.string() : seen.plugin;
  g_autoptr(GError) error = nullptr;
  if (ObjectPtr<GstPlugin>(gst_plugin_load_file(file.c_str(), &error))) {
    seen.library = library_behind(file);
  } else {
    seen.load_error = error != nullptr ? error->message : "GStreamer gives no reason";
  }
  send_record({seen.plugin, seen.blacklisted, seen.library, seen.load_error});
}

}  // namespace clvideo::info
