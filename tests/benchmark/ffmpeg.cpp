// FFmpeg as a peer, on 10-bit 4:2:0 in planes, which is what its filters take unconverted.
#include <glib/gstdio.h>

#include "benchmark/feeder.hpp"
#include "benchmark/measure.hpp"

namespace clvideo::bench {
namespace {

double seconds_for(const Case& what, const Contender& who, const char* file, int frames) {
  const StringPtr quoted(g_shell_quote(file));
  const StringPtr command(g_strdup_printf(
      "ffmpeg -nostdin -v error -stream_loop -1 -f rawvideo -pix_fmt yuv420p10le -s %dx%d -i %s "
      "-frames:v %d -vf %s -f null -",
      what.input.width, what.input.height, quoted.get(), frames, who.pipeline.c_str()));
  const auto start = Clock::now();
  g_autoptr(GError) error = nullptr;
  int status = 0;
  if (g_spawn_command_line_sync(command.get(), nullptr, nullptr, &status, &error) == FALSE ||
      g_spawn_check_wait_status(status, &error) == FALSE) {
    throw std::runtime_error(error->message);
  }
  return std::chrono::duration<double>(Clock::now() - start).count();
}

}  // namespace

Figures measure_ffmpeg(const Case& what, const Contender& who, double seconds) {
  std::vector<uint8_t> frame(what.input.bytes());
  fill_with_noise(frame, 1);
  for (size_t high = 1; high < frame.size(); high += 2) frame[high] &= 3;
  gchar* name = nullptr;
  g_close(g_file_open_tmp(nullptr, &name, nullptr), nullptr);
  const auto remove = [](gchar* path) { g_unlink(StringPtr(path).get()); };
  const std::unique_ptr<gchar, decltype(remove)> file(name);
  g_file_set_contents(name, reinterpret_cast<const gchar*>(frame.data()), std::ssize(frame),
                      nullptr);

  // The difference of two runs leaves out the time that it takes to start.
  const int frames = 10 + static_cast<int>(10 * seconds);
  seconds_for(what, who, name, 2);
  const double start_up = seconds_for(what, who, name, 2);
  return {{"fps", frames / (seconds_for(what, who, name, 2 + frames) - start_up)}};
}

}  // namespace clvideo::bench
