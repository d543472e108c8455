#include "support/harness.hpp"

#include <stdexcept>

namespace clvideo::test {
namespace {

constexpr GstClockTime kPatience = 120 * GST_SECOND;

StructurePtr stats_of(GstElement* element) {
  GstStructure* stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  return StructurePtr(stats);
}

ObjectPtr<GstElement> parse(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  GstElement* made =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, &error);
  if (made == nullptr) throw std::runtime_error(description + ": " + error->message);
  return ObjectPtr<GstElement>(GST_ELEMENT(gst_object_ref_sink(made)));
}

}  // namespace

std::string text_in(GstMessage* message) {
  const GstStructure* fields = gst_message_get_structure(message);
  g_autoptr(GError) error = nullptr;
  if (fields == nullptr ||
      gst_structure_get(fields, "gerror", G_TYPE_ERROR, &error, nullptr) == FALSE)
    return "";
  const char* details = gst_structure_get_string(fields, "debug");
  return std::string(error->message) + "\n" + (details != nullptr ? details : "");
}

uint64_t count_of(GstElement* element, const char* field) {
  guint64 count = 0;
  EXPECT_TRUE(gst_structure_get_uint64(stats_of(element).get(), field, &count)) << field;
  return count;
}

std::string text_of(GstElement* element, const char* field) {
  return gst_structure_get_string(stats_of(element).get(), field);
}

std::string pop_message(GstBus* bus, GstMessageType type) {
  const MiniObjectPtr<GstMessage> message(gst_bus_pop_filtered(bus, type));
  return message ? text_in(message.get()) : "";
}

Harness::Harness(const std::string& element, const std::string& input_caps,
                 const std::string& output_caps,
                 const std::function<void(GstElement*)>& before_start)
    : bus_(gst_bus_new()) {
  const ObjectPtr<GstElement> made = parse(element);
  gst_element_set_bus(made.get(), bus_.get());
  if (before_start) before_start(made.get());
  harness_ = gst_harness_new_with_element(made.get(), "sink", "src");
  if (!output_caps.empty()) gst_harness_set_sink_caps_str(harness_, output_caps.c_str());
  if (!input_caps.empty()) set_caps(input_caps);
}

void Harness::set_caps(const std::string& caps) const {
  // gst_harness_set_src_caps() aborts if the caps are refused, which some tests are about.
  gst_harness_push_event(harness_,
                         gst_event_new_caps(CapsPtr(gst_caps_from_string(caps.c_str())).get()));
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_harness_push_event(harness_, gst_event_new_segment(&segment));
}

Harness::~Harness() {
  gst_bus_set_flushing(bus_.get(), TRUE);
  gst_harness_teardown(harness_);
}

void Harness::set(const char* property, const std::string& value) const {
  gst_util_set_object_arg(G_OBJECT(element()), property, value.c_str());
}

void Harness::flush() const {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (GstEvent* event : {gst_event_new_flush_start(), gst_event_new_flush_stop(TRUE),
                          gst_event_new_segment(&segment)})
    gst_harness_push_event(harness_, event);
}

BufferPtr Harness::push_and_pull(BufferPtr buffer) const {
  gst_harness_push(harness_, buffer.release());
  return BufferPtr(gst_harness_try_pull(harness_));
}

Image Harness::process(BufferPtr buffer) const {
  const BufferPtr result = push_and_pull(std::move(buffer));
  if (!result) throw std::runtime_error("no frame came out: " + message(GST_MESSAGE_ERROR));
  return Image::from_buffer(result.get(), output_info());
}

ObjectPtr<GstBufferPool> Harness::offered_pool() const {
  const CapsPtr caps(gst_pad_get_current_caps(harness_->srcpad));
  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  if (gst_pad_peer_query(harness_->srcpad, query.get()) == FALSE ||
      gst_query_get_n_allocation_pools(query.get()) == 0) {
    throw std::runtime_error("the element offers no pool");
  }
  GstBufferPool* offered = nullptr;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &offered, nullptr, nullptr, nullptr);
  return ObjectPtr<GstBufferPool>(offered);
}

BufferPtr Harness::pooled(const Image& image) const {
  const ObjectPtr<GstBufferPool> pool = offered_pool();
  GstBuffer* buffer = nullptr;
  gst_buffer_pool_set_active(pool.get(), TRUE);
  gst_buffer_pool_acquire_buffer(pool.get(), &buffer, nullptr);
  gst_buffer_pool_set_active(pool.get(), FALSE);
  image.write_to(buffer);
  return BufferPtr(buffer);
}

CapsPtr Harness::output_caps() const {
  return CapsPtr(gst_pad_get_current_caps(harness_->sinkpad));
}

GstVideoInfo Harness::output_info() const {
  const CapsPtr caps = output_caps();
  if (!caps) throw std::runtime_error("not negotiated: " + message(GST_MESSAGE_ERROR));
  return info_for(caps.get());
}

OnAllocationQuery::OnAllocationQuery(GstElement* element, std::function<void(GstQuery*)> action)
    : action_(std::move(action)), pad_(gst_element_get_static_pad(element, "src")) {
  const auto on_query = [](GstPad*, GstPadProbeInfo* probe, gpointer self) {
    if (GST_QUERY_TYPE(GST_PAD_PROBE_INFO_QUERY(probe)) == GST_QUERY_ALLOCATION)
      static_cast<OnAllocationQuery*>(self)->action_(GST_PAD_PROBE_INFO_QUERY(probe));
    return GST_PAD_PROBE_OK;
  };
  probe_ = gst_pad_add_probe(
      pad_.get(),
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH),
      on_query, this, nullptr);
}

Pipeline::Pipeline(const std::string& description) : pipeline_(parse(description)) {}

Pipeline::~Pipeline() {
  gst_element_set_state(get(), GST_STATE_NULL);
}

GstElement* Pipeline::operator[](const char* name) const {
  GstElement* element = gst_bin_get_by_name(GST_BIN(get()), name);
  gst_object_unref(element);
  return element;
}

std::string Pipeline::run() const {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  const auto ends = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  const MiniObjectPtr<GstMessage> message(gst_bus_timed_pop_filtered(bus(), kPatience, ends));
  return message ? text_in(message.get()) : "the pipeline hangs";
}

std::vector<Image> Pipeline::frames(const char* appsink) const {
  gst_element_set_state(get(), GST_STATE_PLAYING);
  std::vector<Image> images;
  while (const MiniObjectPtr<GstSample> sample = pull(appsink)) {
    const GstVideoInfo info = info_for(gst_sample_get_caps(sample.get()));
    images.push_back(Image::from_buffer(gst_sample_get_buffer(sample.get()), info));
  }
  return images;
}

MiniObjectPtr<GstSample> Pipeline::pull(const char* appsink) const {
  GstSample* pulled = nullptr;
  g_signal_emit_by_name((*this)[appsink], "try-pull-sample", kPatience, &pulled);
  return MiniObjectPtr<GstSample>(pulled);
}

void OnEveryPath::expect_path_by_name(GstElement* element) {
  EXPECT_EQ(text_of(element, "memory-path"), GetParam());
  EXPECT_GT(count_of(element, "frames"), 0);
}

void OnEveryPath::expect_path(GstElement* element) {
  expect_path_by_name(element);
  const std::string path = GetParam();
  const bool transfers =
      path == "image" || (path == "buffer" && text_of(element, "device-type") == "discrete");
  EXPECT_EQ(count_of(element, "uploads") > 0, transfers);
}

}  // namespace clvideo::test
