// FFmpeg as a peer, on 4:2:0 in planes, which is what its filters take unconverted.
#include <glib/gstdio.h>

#include "benchmark/feeder.hpp"
#include "benchmark/measure.hpp"

namespace clvideo::bench {
namespace {

bool is_deep(const Case& what) {
  return what.input.format != "NV12";
}

double seconds_for(const Case& what, const Contender& who, const char* file, int frames) {
  const StringPtr quoted(g_shell_quote(file));
  const StringPtr command(g_strdup_printf(
      "ffmpeg -nostdin -v error -stream_loop -1 -f rawvideo -pix_fmt %s -s %dx%d -i %s "
      "-frames:v %d -vf %s -f null -",
      is_deep(what) ? "yuv420p10le" : "yuv420p", what.input.width, what.input.height, quoted.get(),
      frames * what.outputs, who.pipeline.c_str()));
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
  // A deinterlacer has less to do if one frame repeats.
  std::vector<uint8_t> frame(what.input.bytes() * (what.input.is_interlaced ? 4 : 1));
  fill_with_noise(frame, 1);
  for (size_t high = 1; is_deep(what) && high < frame.size(); high += 2) frame[high] &= 3;
  gchar* name = nullptr;
  g_close(g_file_open_tmp(nullptr, &name, nullptr), nullptr);
  const auto remove = [](gchar* path) { g_unlink(StringPtr(path).get()); };
  const std::unique_ptr<gchar, decltype(remove)> file(name);
  g_file_set_contents(name, reinterpret_cast<const gchar*>(frame.data()), std::ssize(frame),
                      nullptr);

  // The difference of two runs leaves out the time that it takes to start.
  seconds_for(what, who, name, 2);
  const double start_up = seconds_for(what, who, name, 2);
  for (int frames = 10;; frames *= 4) {
    const double spent = seconds_for(what, who, name, 2 + frames) - start_up;
    if (spent > seconds / 2) return {{"fps", frames / spent}};
  }
}

}  // namespace clvideo::bench
