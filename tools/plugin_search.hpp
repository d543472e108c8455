// Whether GStreamer, as it is set up here, loads the plugin that came with this program.
#pragma once

#include <string>

namespace clvideo::info {

enum class PluginStatus { found, missing, other, broken, not_built };

struct PluginFinding {
  PluginStatus status = PluginStatus::not_built;
  std::string own_file;
  std::string found_file;  // what GStreamer takes for clvideo, if anything
  std::string advice;      // its last line is the command that mends it, if one does
};

PluginFinding search_plugin();

constexpr const char* kSearchOption = "child-search-plugin";
// What search_plugin() has a child do.
void search_plugin_as_child();

}  // namespace clvideo::info
