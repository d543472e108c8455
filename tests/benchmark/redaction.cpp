// Pipelines that hold frames back, and so are timed over a whole stream.
#include <gst/video/video.h>
#include <sys/resource.h>

#include <cmath>

#include "benchmark/feeder.hpp"
#include "benchmark/measure.hpp"

namespace clvideo::bench {
namespace {

// More than is held for a lead, so that the stream is in its stride.
constexpr int kWarmUpFrames = 60;

// The faces stand on a grid and sway, and a tenth of them is missed on each frame.
GstPadProbeReturn find_faces(GstPad* /*pad*/, GstPadProbeInfo* probe, gpointer data) {
  const Case& what = *static_cast<const Case*>(data);
  GstBuffer* buffer = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(probe));
  probe->data = buffer;
  const auto frame = static_cast<int>(GST_BUFFER_OFFSET(buffer));
  const int side = what.input.height / 60;
  const int columns = static_cast<int>(std::ceil(std::sqrt(what.faces * 16.0 / 9)));
  const int pitch = (what.input.width - 3 * side) / columns;
  for (int i = 0; i < what.faces; ++i) {
    if ((frame + 3 * i) % 10 == 0) continue;
    const int sway = std::abs((frame + i) % (2 * side) - side);
    gst_buffer_add_video_region_of_interest_meta(buffer, "face", i % columns * pitch + sway,
                                                 i / columns * pitch, side, side);
  }
  return GST_PAD_PROBE_OK;
}

}  // namespace

Figures measure_redaction(const Case& what, const Contender& who, double seconds) {
  const std::string description = "videotestsrc pattern=black ! video/x-raw,framerate=30/1," +
                                  what.input.fields() + " ! " + who.pipeline +
                                  " ! appsink name=out sync=false max-buffers=2";
  const ObjectPtr<GstElement> pipeline = parsed_pipeline(description);
  const auto named = [&](const char* name) {
    return ObjectPtr<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline.get()), name));
  };
  if (what.faces > 0) {
    gst_pad_add_probe(
        ObjectPtr<GstPad>(gst_element_get_static_pad(named("detector").get(), "src")).get(),
        GST_PAD_PROBE_TYPE_BUFFER, find_faces, const_cast<Case*>(&what), nullptr);
  } else if (const char* model = g_getenv("CLVIDEO_TEST_MODEL")) {
    g_object_set(named("blur").get(), "model", model, nullptr);
  }
  const ObjectPtr<GstElement> sink = named("out");
  const auto read_frame = [&] {
    g_autoptr(GstSample) sample = nullptr;
    g_signal_emit_by_name(sink.get(), "try-pull-sample", 30 * GST_SECOND, &sample);
    uint8_t first = 0;
    if (sample == nullptr || gst_buffer_extract(gst_sample_get_buffer(sample), 0, &first, 1) != 1)
      throw std::runtime_error("no frame came out; clredact needs its model");
  };

  Figures figures;
  auto start = Clock::now();
  const auto seconds_since_start = [&] {
    return std::chrono::duration<double>(Clock::now() - start).count();
  };
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  read_frame();
  figures["first_ms"] = 1e3 * seconds_since_start();
  for (int i = 0; i < kWarmUpFrames; ++i) read_frame();
  start = Clock::now();
  const double cpu_start = cpu_seconds();
  int frames = 0;
  for (; frames < kWarmUpFrames || seconds_since_start() < seconds; ++frames) read_frame();
  figures["fps"] = frames / seconds_since_start();
  figures["cpu_us"] = (cpu_seconds() - cpu_start) / frames * 1e6;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  figures["host_mb"] = static_cast<double>(usage.ru_maxrss) / 1e3;

  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(named("blur").get(), "stats", &stats, nullptr);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  figures.memory_path = gst_structure_get_string(stats, "memory-path");
  guint64 whole = 0;
  gst_structure_get_uint64(stats, "frames-covered-whole", &whole);
  if (whole > 0) throw std::runtime_error("frames were covered whole, which is less work");
  return figures;
}

}  // namespace clvideo::bench
