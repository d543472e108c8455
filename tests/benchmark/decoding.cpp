// Streams from NVIDIA's decoder, all in one pipeline and so on one CUDA context.
#include <atomic>
#include <chrono>
#include <deque>

#include "benchmark/measure.hpp"
#include "pipeline/holders.hpp"
#include "support/clips.hpp"

namespace clvideo::bench {
namespace {

struct Sink {
  bool reads;
  std::atomic<int> frames = 0;
};

void count_frame(GstElement* /*sink*/, GstBuffer* buffer, GstPad* /*pad*/, Sink* sink) {
  if (GstMapInfo map; sink->reads) {
    if (gst_buffer_map(buffer, &map, GST_MAP_READ) == FALSE) return;
    gst_buffer_unmap(buffer, &map);
  }
  ++sink->frames;
}

}  // namespace

Figures measure_decoding(const Case& what, const Contender& who, double seconds) {
  if (!ObjectPtr<GstElementFactory>(gst_element_factory_find("nvh264dec")))
    throw std::runtime_error("there is no nvh264dec");
  const bool to_host = what.source == Source::decoder_to_host;
  const bool is_bare = who.pipeline == "identity";
  std::string description;
  for (int stream = 0; stream < what.pipelines; ++stream) {
    description += " multifilesrc loop=true location=\"" + test::h264_clip(what.input.height) +
                   "\" ! h264parse ! nvh264dec ! video/x-raw(memory:CUDAMemory) ! " + who.pipeline +
                   (is_bare ? "" : " ! " + what.output_caps(to_host ? "" : "(memory:CUDAMemory)")) +
                   " ! queue max-size-buffers=4 max-size-bytes=0 max-size-time=0 silent=true ! "
                   "fakesink sync=false "
                   "enable-last-sample=false signal-handoffs=true name=out" +
                   std::to_string(stream);
  }
  // Neither is ever freed: the process is about to end, and starved streams are slow to stop.
  static auto& sinks = *new std::deque<Sink>;
  g_autoptr(GError) error = nullptr;
  static GstElement* const pipeline =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (pipeline == nullptr) throw std::runtime_error(error->message);
  while (std::ssize(sinks) < what.pipelines) {
    const std::string name = "out" + std::to_string(sinks.size());
    const ObjectPtr<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline), name.c_str()));
    sinks.emplace_back().reads = to_host;
    g_signal_connect(sink.get(), "handoff", G_CALLBACK(count_frame), &sinks.back());
  }
  const auto run_for = [&](double time) {
    const MiniObjectPtr<GstMessage> failure(gst_bus_timed_pop_filtered(
        GST_ELEMENT_BUS(pipeline), static_cast<GstClockTime>(time * GST_SECOND),
        GST_MESSAGE_ERROR));
    if (failure) gst_message_parse_error(failure.get(), &error, nullptr);
    if (failure) throw std::runtime_error(error->message);
    int frames = 0;
    for (const Sink& sink : sinks) frames += sink.frames;
    return frames * (is_bare ? 1 : std::max(what.batch, 1));
  };

  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  // Not until each stream has had its share: the CUDA elements' lock can starve some for good.
  while (run_for(0.1) < what.pipelines * test::kClipFrames) {
  }
  const int before = run_for(0);
  const auto start = std::chrono::steady_clock::now();
  const double cpu_start = cpu_seconds();
  const double frames = run_for(2 * seconds) - before;
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  return {{"fps", frames / spent.count()}, {"cpu_us", (cpu_seconds() - cpu_start) / frames * 1e6}};
}

}  // namespace clvideo::bench
