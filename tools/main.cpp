// gst-clvideo-info: will clvideo work here, and how should it be set?
//
// It holds its own copy of the library's code, so it must never start GStreamer, which could load
// the plugin and with it a second set of the same GObject types.
#include <glib.h>

#include <array>
#include <clocale>
#include <iostream>

#include "report.hpp"

int main(int argc, char** argv) {
  std::setlocale(LC_CTYPE, "");
  g_autofree gchar* device = nullptr;
  gboolean bench = FALSE;
  gboolean json = FALSE;
  gboolean version = FALSE;
  const std::array<GOptionEntry, 5> entries{
      {{"device", 'd', 0, G_OPTION_ARG_STRING, &device,
        "Only this device: auto, gpu, cpu, an index or part of a name", "DEVICE"},
       {"bench", 'b', 0, G_OPTION_ARG_NONE, &bench, "Time the paths and name the fastest"},
       {"json", 'j', 0, G_OPTION_ARG_NONE, &json, "Print JSON"},
       {"version", 0, 0, G_OPTION_ARG_NONE, &version, "Print the version"}}};
  g_autoptr(GOptionContext) options = g_option_context_new(nullptr);
  g_option_context_set_summary(
      options,
      "Lists the OpenCL devices and proves each memory path with a kernel.\n"
      "Exits with 0 if the clvideo elements work as they are set, and 1 if not.");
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

  using namespace clvideo::info;
  const Survey survey = take_survey(
      device != nullptr ? std::optional<std::string>(device) : std::nullopt, bench != FALSE);
  std::cout << (json != FALSE ? as_json(survey) : as_text(survey));
  return survey.works ? 0 : 1;
}
