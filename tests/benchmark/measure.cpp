#include "benchmark/measure.hpp"

#include <dlfcn.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <filesystem>
#include <fstream>
#include <future>
#include <optional>
#include <thread>

#include "benchmark/feeder.hpp"
#include "gst/clvideo/clvideo.hpp"

namespace clvideo::bench {
namespace {

using Seconds = std::chrono::duration<double>;

// OpenCL has no query for this. It is 0 without NVIDIA's management library.
double device_megabytes_in_use() {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  if (library == nullptr) return 0;
  const auto init = reinterpret_cast<int (*)()>(dlsym(library, "nvmlInit_v2"));
  const auto find =
      reinterpret_cast<int (*)(unsigned, void**)>(dlsym(library, "nvmlDeviceGetHandleByIndex_v2"));
  const auto ask =
      reinterpret_cast<int (*)(void*, uint64_t*)>(dlsym(library, "nvmlDeviceGetMemoryInfo"));
  void* device = nullptr;
  std::array<uint64_t, 3> total_free_used{};
  if (init() == 0 && find(0, &device) == 0) ask(device, total_free_used.data());
  return static_cast<double>(total_free_used[2]) / 1e6;
}

// Of the 33 points that cameras' makers give.
void write_cube_file() {
  constexpr int points = 33;
  std::filesystem::create_directories(std::filesystem::path(cube_file()).parent_path());
  std::ofstream file(cube_file());
  file << "LUT_3D_SIZE " << points << '\n';
  for (int i = 0; i < points * points * points; ++i) {
    for (const int period : {1, points, points * points})
      file << std::sqrt(static_cast<double>(i / period % points) / (points - 1)) << ' ';
    file << '\n';
  }
}

// Runs `step` at least `least` times, and until the time is up.
template <typename Step>
int repeat(int least, double seconds, const Step& step) {
  const auto end = Clock::now() + Seconds(seconds);
  int count = 0;
  for (; count < least || Clock::now() < end; ++count) step();
  return count;
}

void measure_rate(std::deque<Feeder>& feeders, double seconds, Figures& figures) {
  const auto start = Clock::now();
  const double cpu_start = cpu_seconds();
  std::vector<std::future<int>> runs;
  runs.reserve(feeders.size());
  for (Feeder& feeder : feeders) {
    runs.push_back(std::async(std::launch::async, [&] {
      const int frames = repeat(3, seconds, [&] { feeder.push(); });
      feeder.drain();
      return frames;
    }));
  }
  double frames = 0;
  for (auto& run : runs) frames += run.get();
  figures["fps"] = frames / Seconds(Clock::now() - start).count();
  figures["cpu_us"] = (cpu_seconds() - cpu_start) / frames * 1e6;
}

// One frame at a time, so that none waits behind another. A live case is paced at 60 a second.
void measure_latency(Feeder& feeder, bool live, double seconds, Figures& figures) {
  std::vector<double> latencies;
  const auto start = Clock::now();
  const double cpu_start = cpu_seconds();
  const int frames = repeat(3, seconds, [&] {
    const auto in = feeder.push();
    latencies.push_back(Seconds(feeder.drain() - in).count() * 1e6);
    if (live)
      std::this_thread::sleep_until(start + Seconds(static_cast<double>(latencies.size()) / 60));
  });
  std::ranges::sort(latencies);
  figures["median_us"] = latencies[latencies.size() / 2];
  figures["p99_us"] = latencies[latencies.size() * 99 / 100];
  if (!live) return;
  figures["fps"] = frames / Seconds(Clock::now() - start).count();
  figures["cpu_us"] = (cpu_seconds() - cpu_start) / frames * 1e6;
}

double median_kernel_microseconds(Feeder& feeder, double seconds) {
  feeder.set_on_our_elements("profile", TRUE);
  std::vector<double> times;
  repeat(9, seconds, [&] {
    const uint64_t before = feeder.sum_of_stats("kernel-ns");
    feeder.push();
    feeder.drain();
    times.push_back(static_cast<double>(feeder.sum_of_stats("kernel-ns") - before) / 1e3);
  });
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

ObjectPtr<GstElement> parsed_pipeline(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  GstElement* pipeline =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) throw std::runtime_error(error->message);
  return ObjectPtr<GstElement>(GST_ELEMENT(gst_object_ref_sink(pipeline)));
}

double cpu_seconds() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

Figures measure(const Case& what, const Contender& who, double seconds) {
  if (who.pipeline.find(cube_file()) != std::string::npos) write_cube_file();
  if (what.is_decoded()) return measure_decoding(what, who, seconds);
  if (what.source == Source::stream) return measure_redaction(what, who, seconds);
  if (what.name == kDeviceCopy) return measure_device_copy(what, seconds);
  if (what.source == Source::resident)
    return (what.inputs > 1 ? measure_resident_wall : measure_resident)(what, who, seconds);
  if (who.name == kFfmpeg) return measure_ffmpeg(what, who, seconds);
  const bool ours = who.pipeline.starts_with("cl");
  const double device_before = device_megabytes_in_use();
  std::optional<gst::clvideo::Context> context;
  if (ours) {
    context.emplace();
    const ObjectPtr<GstPlugin> loaded(gst_plugin_load_by_name("clvideo"));
  }

  Figures figures;
  const auto start = Clock::now();
  std::deque<Feeder> feeders;
  Feeder& first = feeders.emplace_back(what, who);
  repeat(std::max(what.outputs, what.batch), 0, [&] { first.push(); });
  figures["first_ms"] = Seconds(first.drain() - start - first.time_filling()).count() * 1e3;
  const uint64_t built = first.sum_of_stats("programs-built");
  while (std::ssize(feeders) < what.pipelines) feeders.emplace_back(what, who);
  for (Feeder& feeder : feeders) {
    repeat(8, 0, [&] { feeder.push(); });
    feeder.drain();
  }
  measure_rate(feeders, seconds / 2, figures);

  measure_rate(feeders, seconds, figures);
  if (what.batch > 1) return figures;
  measure_latency(first, what.live, what.live ? 10 * seconds : seconds / 4, figures);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  figures["host_mb"] = static_cast<double>(usage.ru_maxrss) / 1e3;
  if (const double used = device_megabytes_in_use() - device_before; used > 0)
    figures["device_mb"] = used;
  if (ours) {
    figures.memory_path = first.memory_path();
    figures["builds"] = static_cast<double>(first.sum_of_stats("programs-built") - built);
    figures["kernel_us"] = median_kernel_microseconds(first, seconds / 8);
  }
  return figures;
}

}  // namespace clvideo::bench
