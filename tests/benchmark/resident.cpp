// Frames that begin and end on the device. The clock stops when the last have been read on the
// host, so an element that only queues its work gains nothing by that.
#include <chrono>
#include <deque>

#include "benchmark/measure.hpp"
#include "pipeline/holders.hpp"

namespace clvideo::bench {
namespace {

// More than a GPU's cache holds of 4K, and more than any element has in flight.
constexpr size_t kResidentFrames = 8;

struct Loop {
  double seconds;
  std::vector<BufferPtr> inputs;
  std::deque<BufferPtr> last_outputs;
  Figures figures;
};

// Returns how many frames went through, or 0 on a failure.
int push_and_await(GstPad* pad, Loop& loop, double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  int frames = 0;
  do {
    for (const BufferPtr& input : loop.inputs) {
      if (gst_pad_push(pad, gst_buffer_ref(input.get())) != GST_FLOW_OK) return 0;
      ++frames;
    }
  } while (std::chrono::steady_clock::now() < end);
  for (const BufferPtr& output : loop.last_outputs) {
    GstMapInfo map;
    if (gst_buffer_map(output.get(), &map, GST_MAP_READ) == FALSE) return 0;
    gst_buffer_unmap(output.get(), &map);
  }
  return frames;
}

// Keeps the first frames that were uploaded, and then sends them round.
GstPadProbeReturn feed(GstPad* pad, GstPadProbeInfo* info, gpointer data) {
  Loop& loop = *static_cast<Loop*>(data);
  if (loop.inputs.size() == kResidentFrames) return GST_PAD_PROBE_OK;
  loop.inputs.emplace_back(gst_buffer_ref(GST_PAD_PROBE_INFO_BUFFER(info)));
  if (loop.inputs.size() < kResidentFrames) return GST_PAD_PROBE_OK;
  push_and_await(pad, loop, loop.seconds / 2);
  const auto start = std::chrono::steady_clock::now();
  const double cpu_start = cpu_seconds();
  const int frames = push_and_await(pad, loop, loop.seconds);
  const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
  if (frames > 0) {
    loop.figures = {{"fps", frames / spent.count()},
                    {"cpu_us", (cpu_seconds() - cpu_start) / frames * 1e6}};
  }
  return GST_PAD_PROBE_OK;
}

void keep_output(GstElement* /*sink*/, GstBuffer* buffer, GstPad* /*pad*/, Loop* loop) {
  loop->last_outputs.emplace_back(gst_buffer_ref(buffer));
  if (loop->last_outputs.size() > kResidentFrames) loop->last_outputs.pop_front();
}

}  // namespace

Figures measure_resident(const Case& what, const Contender& who, double seconds) {
  const bool is_in_cuda = who.name.ends_with("cuda");
  const std::string caps =
      is_in_cuda ? " ! video/x-raw(memory:CUDAMemory)," : " ! video/x-raw(memory:CLMemory),";
  const std::string description =
      "videotestsrc pattern=snow num-buffers=" + std::to_string(kResidentFrames) +
      " ! video/x-raw," + what.input.fields() + (is_in_cuda ? " ! cudaupload" : " ! clupload") +
      caps + what.input.fields() + " ! identity name=in silent=true ! " + who.pipeline + caps +
      what.output.fields() +
      " ! fakesink name=out sync=false async=false enable-last-sample=false signal-handoffs=true";
  const ObjectPtr<GstElement> pipeline = parsed_pipeline(description);
  const auto named = [&](const char* name) {
    return ObjectPtr<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline.get()), name));
  };
  Loop loop{seconds};
  const ObjectPtr<GstPad> entry(gst_element_get_static_pad(named("in").get(), "src"));
  gst_pad_add_probe(entry.get(), GST_PAD_PROBE_TYPE_BUFFER, feed, &loop, nullptr);
  g_signal_connect(named("out").get(), "handoff", G_CALLBACK(keep_output), &loop);

  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  const MiniObjectPtr<GstMessage> last(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(GST_MESSAGE_ERROR | GST_MESSAGE_EOS)));
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  if (GST_MESSAGE_TYPE(last.get()) == GST_MESSAGE_EOS) return loop.figures;
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(last.get(), &error, nullptr);
  throw std::runtime_error(error->message);
}

// Each input is one frame, again and again.
Figures measure_resident_wall(const Case& what, const Contender& who, double seconds) {
  const bool is_in_cuda = who.name.ends_with("cuda");
  const std::string caps =
      is_in_cuda ? " ! video/x-raw(memory:CUDAMemory)," : " ! video/x-raw(memory:CLMemory),";
  std::string description =
      who.pipeline + caps + what.output.fields() + " ! appsink name=out sync=false max-buffers=4";
  for (int i = 0; i < what.inputs; ++i) {
    description += " videotestsrc pattern=snow num-buffers=1 ! video/x-raw," + what.input.fields() +
                   (is_in_cuda ? " ! cudaupload" : " ! clupload") + caps + what.input.fields() +
                   " ! imagefreeze ! mix.";
  }
  const ObjectPtr<GstElement> pipeline = parsed_pipeline(description);
  const ObjectPtr<GstElement> sink(gst_bin_get_by_name(GST_BIN(pipeline.get()), "out"));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  Figures figures;
  for (const double time : {seconds / 2, seconds}) {
    const auto start = std::chrono::steady_clock::now();
    const double cpu_start = cpu_seconds();
    const auto spent = [&] {
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };
    MiniObjectPtr<GstSample> last;
    int frames = 0;
    for (; frames == 0 || spent() < time; ++frames) {
      GstSample* pulled = nullptr;
      g_signal_emit_by_name(sink.get(), "try-pull-sample", 30 * GST_SECOND, &pulled);
      if (pulled == nullptr) throw std::runtime_error("the pipeline did not negotiate or stopped");
      last.reset(pulled);
    }
    char byte = 0;
    gst_buffer_extract(gst_sample_get_buffer(last.get()), 0, &byte, 1);
    figures = {{"fps", frames / spent()}, {"cpu_us", (cpu_seconds() - cpu_start) / frames * 1e6}};
  }
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return figures;
}

}  // namespace clvideo::bench
