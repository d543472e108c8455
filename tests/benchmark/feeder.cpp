#include "benchmark/feeder.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>
#include <span>

#include "benchmark/measure.hpp"

namespace clvideo::bench {
namespace {

// More than a CPU's cache holds of the large frames, and as many as a decoder would cycle through.
constexpr unsigned kRotatingFrames = 4;

// As most real sinks do, and so that no peer has to copy a padded frame.
GstPadProbeReturn announce_video_meta(GstPad* /*pad*/, GstPadProbeInfo* info, gpointer /*data*/) {
  GstQuery* query = GST_PAD_PROBE_INFO_QUERY(info);
  if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION) return GST_PAD_PROBE_OK;
  gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
  return GST_PAD_PROBE_HANDLED;
}

void start_stream(GstPad* pad, GstCaps* caps) {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (GstEvent* event : {gst_event_new_stream_start("benchmark"), gst_event_new_caps(caps),
                          gst_event_new_segment(&segment)})
    gst_pad_send_event(pad, event);
}

// A head and shoulders with a soft edge, as a segmentation model gives them.
BufferPtr silhouette(int sway) {
  std::vector<uint8_t> cells;
  for (int y = 0; y < 256; ++y) {
    for (int x = 0; x < 256; ++x) {
      const double head = std::hypot((x - 120.0 - sway) / 30, (y - 100.0) / 66);
      const double body = std::hypot((x - 124.0 - sway / 2.0) / 76, (y - 270.0) / 120);
      cells.push_back(
          static_cast<uint8_t>(255 * std::clamp(12 * (1 - std::min(head, body)), 0.0, 1.0)));
    }
  }
  return BufferPtr(gst_buffer_new_memdup(cells.data(), cells.size()));
}

// Two lines of text on 1080p, in new memory.
MiniObjectPtr<GstVideoOverlayComposition> subtitle() {
  constexpr int width = 1400;
  constexpr int height = 140;
  static const std::vector<uint8_t> pixels = [] {
    std::vector<uint8_t> noise(size_t{4} * width * height);
    fill_with_noise(noise, 1);
    return noise;
  }();
  const BufferPtr buffer(gst_buffer_new_memdup(pixels.data(), pixels.size()));
  gst_buffer_add_video_meta(buffer.get(), GST_VIDEO_FRAME_FLAG_NONE,
                            GST_VIDEO_OVERLAY_COMPOSITION_FORMAT_RGB, width, height);
  const MiniObjectPtr<GstVideoOverlayRectangle> rectangle(gst_video_overlay_rectangle_new_raw(
      buffer.get(), 261, 881, width, height, GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE));
  return MiniObjectPtr<GstVideoOverlayComposition>(
      gst_video_overlay_composition_new(rectangle.get()));
}

}  // namespace

void fill_with_noise(std::span<uint8_t> bytes, uint64_t seed) {
  std::mt19937_64 random(seed);
  for (size_t at = 0; at + 8 <= bytes.size(); at += 8) {
    const uint64_t word = random();
    std::memcpy(&bytes[at], &word, 8);
  }
}

Feeder::Feeder(const Case& what, const Contender& who) : what_(what) {
  std::string description =
      "identity name=in0 silent=true ! " + who.before_each_input + who.pipeline + " ! " +
      what.output_caps() +
      " ! queue max-size-buffers=4 max-size-bytes=0 max-size-time=0 silent=true ! "
      "fakesink name=out sync=false async=false enable-last-sample=false signal-handoffs=true";
  for (int i = 1; i < what.inputs; ++i)
    description += " identity silent=true name=in" + std::to_string(i) + " ! " +
                   who.before_each_input + "mix.";
  pipeline_ = parsed_pipeline(description);
  for (const GList* child = GST_BIN_CHILDREN(pipeline_.get()); child != nullptr;
       child = child->next) {
    if (g_str_has_prefix(G_OBJECT_TYPE_NAME(child->data), "GstCl") != FALSE &&
        g_object_class_find_property(G_OBJECT_GET_CLASS(child->data), "stats") != nullptr)
      ours_.push_back(GST_ELEMENT(child->data));
  }
  const auto named = [&](const char* name) {
    return ObjectPtr<GstElement>(gst_bin_get_by_name(GST_BIN(pipeline_.get()), name));
  };
  const ObjectPtr<GstPad> exit(gst_element_get_static_pad(named("out").get(), "sink"));
  gst_pad_add_probe(exit.get(), GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, announce_video_meta, nullptr,
                    nullptr);
  const auto on_frame =
      +[](GstElement*, GstBuffer* buffer, GstPad*, Feeder* self) { self->consume(buffer); };
  g_signal_connect(named("out").get(), "handoff", G_CALLBACK(on_frame), this);

  const std::string kind = what.motion == Motion::subtitles
                               ? "video/x-raw(memory:SystemMemory,meta:GstVideoOverlayComposition)"
                               : "video/x-raw";
  const CapsPtr caps(
      gst_caps_from_string((kind + ",framerate=60/1," + what.input.fields()).c_str()));
  gst_video_info_from_caps(&info_, caps.get());
  if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) fail();
  for (int i = 0; i < what.inputs; ++i) {
    ObjectPtr<GstPad> pad(
        gst_element_get_static_pad(named(("in" + std::to_string(i)).c_str()).get(), "sink"));
    start_stream(pad.get(), caps.get());
    entries_.push_back({std::move(pad)});
  }
  for (Entry& entry : entries_) entry.pool = pool_for(entry.pad.get(), caps.get());
  if (what.motion == Motion::mask) open_mask_pad(named("regions").get());
}

void Feeder::open_mask_pad(GstElement* regions) {
  const auto start = Clock::now();
  for (int i = 0; i < 16; ++i) masks_.push_back(silhouette(i));
  time_filling_ += Clock::now() - start;
  mask_entry_.reset(gst_element_request_pad_simple(regions, "mask_%u"));
  start_stream(
      mask_entry_.get(),
      CapsPtr(gst_caps_from_string("video/x-raw,format=GRAY8,width=256,height=256,framerate=60/1"))
          .get());
}

Feeder::~Feeder() {
  gst_element_set_state(pipeline_.get(), GST_STATE_NULL);
  for (const Entry& entry : entries_) gst_buffer_pool_set_active(entry.pool.get(), FALSE);
}

ObjectPtr<GstBufferPool> Feeder::pool_for(GstPad* entry, GstCaps* caps) {
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps, TRUE));
  GstBufferPool* offered = nullptr;
  guint size = 0;
  guint wanted = 0;
  if (what_.source == Source::pool && gst_pad_query(entry, query.get()) != FALSE &&
      gst_query_get_n_allocation_pools(query.get()) > 0) {
    gst_query_parse_nth_allocation_pool(query.get(), 0, &offered, &size, &wanted, nullptr);
  }
  ObjectPtr<GstBufferPool> pool(offered != nullptr ? offered : gst_video_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool.get());
  gst_buffer_pool_config_set_params(config, caps, std::max<guint>(size, info_.size),
                                    std::max(wanted, kRotatingFrames), 0);
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  gst_buffer_pool_set_config(pool.get(), config);
  if (gst_buffer_pool_set_active(pool.get(), TRUE) == FALSE) fail();
  const auto start = Clock::now();
  for (unsigned i = 0; what_.source == Source::wrapped && i < kRotatingFrames; ++i) {
    fill_with_noise(application_memory_.emplace_back(info_.size), i);
  }
  time_filling_ += Clock::now() - start;
  return pool;
}

BufferPtr Feeder::next_buffer(GstBufferPool* pool) {
  GstBuffer* buffer = nullptr;
  if (what_.source == Source::wrapped) {
    std::vector<uint8_t>& bytes = application_memory_[pushed_ % kRotatingFrames];
    buffer = gst_buffer_new_wrapped_full(GstMemoryFlags{}, bytes.data(), bytes.size(), 0,
                                         bytes.size(), nullptr, nullptr);
  } else if (gst_buffer_pool_acquire_buffer(pool, &buffer, nullptr) != GST_FLOW_OK) {
    fail();
  }
  // Rewriting a whole frame would measure memcpy, so after the first time one row changes.
  static const GQuark has_noise = g_quark_from_static_string("has-noise");
  const bool is_new = what_.source != Source::wrapped &&
                      gst_mini_object_get_qdata(GST_MINI_OBJECT(buffer), has_noise) == nullptr;
  gst_mini_object_set_qdata(GST_MINI_OBJECT(buffer), has_noise, this, nullptr);
  for (guint i = 0; i < gst_buffer_n_memory(buffer); ++i) {
    GstMapInfo map;
    if (gst_buffer_map_range(buffer, i, 1, &map, GST_MAP_WRITE) == FALSE) fail();
    const auto start = Clock::now();
    if (is_new) fill_with_noise({map.data, map.size}, pushed_);
    time_filling_ += Clock::now() - start;
    std::memset(map.data, static_cast<int>(pushed_), info_.width);
    gst_buffer_unmap(buffer, &map);
  }
  return BufferPtr(buffer);
}

void Feeder::move(GstBuffer* buffer) {
  const auto frame = static_cast<unsigned>(pushed_);
  if (what_.motion == Motion::mask) {
    GstBuffer* mask = gst_buffer_copy(masks_[frame % masks_.size()].get());
    GST_BUFFER_PTS(mask) = GST_BUFFER_PTS(buffer);
    if (gst_pad_chain(mask_entry_.get(), mask) != GST_FLOW_OK) fail();
  }
  if (what_.motion == Motion::subtitles) {
    if (frame % 120 == 0) subtitle_ = subtitle();
    gst_buffer_add_video_overlay_composition_meta(buffer, subtitle_.get());
  }
  if (what_.motion == Motion::sigma)
    g_object_set(ours_[0], "sigma", 0.5 + 0.1 * (frame % 640), nullptr);
  if (what_.motion == Motion::zoom)
    g_object_set(ours_[0], "zoom", 1 + 0.001 * (frame % 5000), nullptr);
  if (what_.motion == Motion::crop) {
    const int step = static_cast<int>(frame % 50);
    g_object_set(ours_[0], "crop-left", 16 * step, "crop-right", 16 * step, "crop-top", 9 * step,
                 "crop-bottom", 9 * step, nullptr);
  }
  if (what_.motion != Motion::moving_boxes && what_.motion != Motion::resizing_boxes) return;
  for (unsigned box = 0; box < 32; ++box) {
    const unsigned side =
        48 + 6 * box + (what_.motion == Motion::resizing_boxes ? (frame * 7 + box) % 23 : 0);
    gst_buffer_add_video_region_of_interest_meta(
        buffer, "face", (box * 577 + frame * (1 + box % 5)) % (info_.width - side),
        (box * 331 + frame * (1 + box % 3)) % (info_.height - side * 5 / 4), side, side * 5 / 4);
  }
}

Clock::time_point Feeder::push() {
  Clock::time_point now;
  for (const Entry& entry : entries_) {
    BufferPtr buffer = next_buffer(entry.pool.get());
    GST_BUFFER_PTS(buffer.get()) = pushed_ * GST_SECOND / 60;
    GST_BUFFER_DURATION(buffer.get()) =
        (pushed_ + 1) * GST_SECOND / 60 - GST_BUFFER_PTS(buffer.get());
    move(buffer.get());
    now = Clock::now();
    if (gst_pad_chain(entry.pad.get(), buffer.release()) != GST_FLOW_OK) fail();
  }
  ++pushed_;
  return now;
}

void Feeder::consume(GstBuffer* buffer) {
  // Tensors in CUDA memory stay there, and are complete when they are pushed.
  for (guint i = 0; !what_.ends_in_cuda() && i < gst_buffer_n_memory(buffer); ++i) {
    GstMapInfo map;
    if (gst_buffer_map_range(buffer, i, 1, &map, GST_MAP_READ) == FALSE) return;
    checksum_ += map.data[0] + map.data[map.size - 1];
    gst_buffer_unmap(buffer, &map);
  }
  const std::lock_guard lock(mutex_);
  ++consumed_;
  last_consumed_ = Clock::now();
  progress_.notify_one();
}

Clock::time_point Feeder::drain() {
  std::unique_lock lock(mutex_);
  if (!progress_.wait_for(lock, std::chrono::seconds(60), [&] {
        return consumed_ >=
               (pushed_ + 1 - what_.outputs) * what_.outputs / std::max(what_.batch, 1);
      }))
    fail();
  return last_consumed_;
}

void Feeder::set_on_our_elements(const char* property, gboolean value) const {
  for (GstElement* element : ours_) g_object_set(element, property, value, nullptr);
}

uint64_t Feeder::sum_of_stats(const char* field) const {
  uint64_t sum = 0;
  for (GstElement* element : ours_) {
    g_autoptr(GstStructure) stats = nullptr;
    g_object_get(element, "stats", &stats, nullptr);
    guint64 value = 0;
    gst_structure_get_uint64(stats, field, &value);
    sum += value;
  }
  return sum;
}

// A bin lists its children from last to first.
std::string Feeder::memory_path() const {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(ours_.back(), "stats", &stats, nullptr);
  return gst_structure_get_string(stats, "memory-path");
}

void Feeder::fail() const {
  const MiniObjectPtr<GstMessage> message(
      gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline_.get()), GST_MESSAGE_ERROR));
  g_autoptr(GError) error = nullptr;
  if (message) gst_message_parse_error(message.get(), &error, nullptr);
  throw std::runtime_error(error != nullptr ? error->message
                                            : "the pipeline did not negotiate or stopped");
}

}  // namespace clvideo::bench
