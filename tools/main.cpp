// gst-clvideo-info: will clvideo work here, and how should it be set?
//
// It holds its own copy of the library's code, so a process must not both load the plugin and use
// that copy's GObject types. Each of the two has a child, and the parent never starts GStreamer.
#include <glib.h>
#include <unistd.h>

#include <array>
#include <clocale>
#include <iostream>

#include "report.hpp"

namespace clvideo::info {
namespace {

void add_self_test(Report& report) {
  report.circumstances = circumstances_of(report.survey);
  report.self_test.emplace();
  for (const DeviceFinding& device : report.survey.devices) {
    if (device.index != report.survey.chosen) continue;
    if (isatty(STDERR_FILENO) != 0)
      std::cerr << "Testing " << device.info.name << ", which takes up to a minute.\n";
    report.self_test = run_self_test(device);
  }
}

}  // namespace
}  // namespace clvideo::info

int main(int argc, char** argv) {
  using namespace clvideo::info;
  std::setlocale(LC_CTYPE, "");
  g_autofree gchar* device = nullptr;
  gboolean bench = FALSE;
  gboolean self_test = FALSE;
  gboolean json = FALSE;
  gboolean version = FALSE;
  g_autofree gchar* root = nullptr;
  gboolean searches_as_child = FALSE;
  gint childs_first_check = -1;
  const std::array<GOptionEntry, 9> entries{
      {{"device", 'd', 0, G_OPTION_ARG_STRING, &device,
        "Only this device: auto, gpu, cpu, an index or part of a name", "DEVICE"},
       {"bench", 'b', 0, G_OPTION_ARG_NONE, &bench, "Time the paths and name the fastest"},
       {"self-test", 's', 0, G_OPTION_ARG_NONE, &self_test,
        "Check the elements' pixels on each path, and print a report for a bug"},
       {"json", 'j', 0, G_OPTION_ARG_NONE, &json, "Print JSON"},
       {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version"},
       // For tests, which have no GPU: the folder that holds sys/ and dev/.
       {"machine-root", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &root},
       {kSearchOption, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &searches_as_child},
       {kChecksOption, 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_INT, &childs_first_check}}};
  g_autoptr(GOptionContext) options = g_option_context_new(nullptr);
  g_option_context_set_summary(
      options,
      "Lists the OpenCL devices, proves each memory path with a kernel, and checks that\n"
      "GStreamer finds this plugin. Exits with 0 if the elements' device works as it is set,\n"
      "and with 1 if not, or if --self-test fails.");
  g_option_context_add_main_entries(options, entries.data(), nullptr);

  g_autoptr(GError) error = nullptr;
  if (g_option_context_parse(options, &argc, &argv, &error) == FALSE || argc > 1) {
    std::cerr << (error != nullptr ? error->message : std::string("Unexpected ") + argv[1])
              << ". See gst-clvideo-info --help.\n";
    return 2;
  }
  if (version != FALSE) {
    std::cout << "gst-clvideo-info " VERSION "\n";
    return 0;
  }
  if (searches_as_child != FALSE) {
    search_plugin_as_child();
    return 0;
  }
  const auto only = device != nullptr ? std::optional<std::string>(device) : std::nullopt;
  if (childs_first_check >= 0) {
    run_checks_as_child(only.value_or("auto"), childs_first_check);
    return 0;
  }

  // First, while the environment is the user's own: drivers change it.
  Report report{.plugin = search_plugin()};
  report.survey = take_survey(only, bench != FALSE, root != nullptr ? root : "/");
  if (self_test != FALSE) add_self_test(report);
  std::cout << (json != FALSE ? as_json(report) : as_text(report));
  return report.survey.works && (!report.self_test || report.self_test->passed) ? 0 : 1;
}
