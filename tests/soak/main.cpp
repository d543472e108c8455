// One long stream with caps changes, then many restarts. They are apart because a restart frees
// what a stream may have been piling up.
#include <array>
#include <stdexcept>

#include "soak/footprint.hpp"
#include "soak/stamped_stream.hpp"

namespace clvideo::soak {
namespace {

// Enough to fill the queues, and so the pools.
constexpr int kFramesPerRestart = 20;

struct Options {
  int frames = 1'000'000;
  int caps_changes = 1000;
  int restarts = 500;
  gchar* memory_path = nullptr;
  gboolean frames_only = FALSE;
};

Options parse_options(int argc, char** argv) {
  Options options;
  const std::array<GOptionEntry, 6> entries{{
      {"frames", 0, 0, G_OPTION_ARG_INT, &options.frames, "Frames in the long stream (1000000)",
       "N"},
      {"caps-changes", 0, 0, G_OPTION_ARG_INT, &options.caps_changes,
       "Changes of size during it (1000)", "N"},
      {"restarts", 0, 0, G_OPTION_ARG_INT, &options.restarts, "Restarts after it (500)", "N"},
      {"memory-path", 0, 0, G_OPTION_ARG_STRING, &options.memory_path, "As the property (auto)",
       "PATH"},
      {"frames-only", 0, 0, G_OPTION_ARG_NONE, &options.frames_only,
       "Do not judge memory: a short run ends before malloc's arenas settle", nullptr},
      {},
  }};
  g_autoptr(GOptionContext) context =
      g_option_context_new("- GST_CLVIDEO_DEVICE chooses the device");
  g_option_context_add_main_entries(context, entries.data(), nullptr);
  g_option_context_add_group(context, gst_init_get_option_group());
  g_autoptr(GError) error = nullptr;
  if (g_option_context_parse(context, &argc, &argv, &error) == FALSE)
    throw std::runtime_error(error->message);
  if (options.caps_changes < 0 || options.restarts < 0 ||
      options.frames / 10 <= options.caps_changes)
    throw std::runtime_error("give counts from 0 up, and over 10 frames for each caps change");
  return options;
}

bool stream_for_long(StampedStream& stream, const Options& options) {
  const int period = options.frames / (options.caps_changes + 1);
  Footprint early;
  Footprint late;
  stream.run(options.frames, [&](int frames) {
    if (frames == options.frames / 10) early = Footprint::now();
    if (frames == options.frames) late = Footprint::now();
    if (frames % period == 0 && frames / period <= options.caps_changes) stream.change_size();
  });
  g_print("device: %s (%s), memory path %s\n", stream.statistic("device").c_str(),
          stream.statistic("device-type").c_str(), stream.statistic("memory-path").c_str());
  return report_growth("stream", early, late);
}

bool restart_often(StampedStream& stream, int restarts) {
  Footprint early;
  for (int restart = 0; restart < restarts; ++restart) {
    stream.run(kFramesPerRestart, [](int) {});
    if (restart == restarts / 10) early = Footprint::now();
  }
  return restarts == 0 || report_growth("restarts", early, Footprint::now());
}

bool soak(const Options& options) {
  const StringPtr memory_path(options.memory_path);
  g_autoptr(GTimer) timer = g_timer_new();
  StampedStream stream(memory_path ? memory_path.get() : "auto");
  const bool stream_is_flat = stream_for_long(stream, options);
  const bool restarts_are_flat = restart_often(stream, options.restarts);
  const long sent = options.frames + long{kFramesPerRestart} * options.restarts;
  g_print("%ld of %ld frames checked, %ld wrong; %ld caps changes; %d restarts; %.0f s\n",
          stream.checked(), sent, stream.wrong(), stream.size_changes(), options.restarts,
          g_timer_elapsed(timer, nullptr));
  const bool memory_passes = options.frames_only != FALSE || (stream_is_flat && restarts_are_flat);
  return memory_passes && stream.checked() == sent && stream.wrong() == 0 &&
         stream.size_changes() == options.caps_changes;
}

}  // namespace
}  // namespace clvideo::soak

int main(int argc, char** argv) {
  bool passed = false;
  try {
    passed = clvideo::soak::soak(clvideo::soak::parse_options(argc, argv));
  } catch (const std::exception& error) {
    g_printerr("%s\n", error.what());
  }
  g_print("%s\n", passed ? "passed" : "FAILED");
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
