#include "lone_element.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace clvideo::info {
namespace {

ObjectPtr<GstPad> active_pad(GstPadDirection direction, GstCaps* caps) {
  const ObjectPtr<GstPadTemplate> shape(GST_PAD_TEMPLATE(
      gst_object_ref_sink(gst_pad_template_new("own", direction, GST_PAD_ALWAYS, caps))));
  ObjectPtr<GstPad> pad(
      GST_PAD(gst_object_ref_sink(gst_pad_new_from_template(shape.get(), "own"))));
  gst_pad_set_active(pad.get(), TRUE);
  return pad;
}

GstFlowReturn keep_frame(GstPad* pad, GstObject* /*parent*/, GstBuffer* frame) {
  static_cast<BufferPtr*>(gst_pad_get_element_private(pad))->reset(frame);
  return GST_FLOW_OK;
}

}  // namespace

LoneElement::LoneElement(const std::string& description) {
  GstElement* made =
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, nullptr);
  require(made != nullptr, "Making the element");
  element_.reset(GST_ELEMENT(gst_object_ref_sink(made)));
  gst_element_set_bus(made, bus_.get());
}

LoneElement::~LoneElement() {
  if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
  gst_element_set_state(element_.get(), GST_STATE_NULL);
}

void LoneElement::start(const GstVideoInfo& input, const GstVideoInfo& output) {
  const CapsPtr caps(gst_video_info_to_caps(&input));
  feed_ = active_pad(GST_PAD_SRC, caps.get());
  drain_ = active_pad(GST_PAD_SINK, CapsPtr(gst_video_info_to_caps(&output)).get());
  gst_pad_set_element_private(drain_.get(), &result_);
  gst_pad_set_chain_function(drain_.get(), keep_frame);
  const ObjectPtr<GstPad> sink(gst_element_get_static_pad(element_.get(), "sink"));
  const ObjectPtr<GstPad> source(gst_element_get_static_pad(element_.get(), "src"));
  require(gst_pad_link(feed_.get(), sink.get()) == GST_PAD_LINK_OK &&
              gst_pad_link(source.get(), drain_.get()) == GST_PAD_LINK_OK,
          "Linking");
  require(gst_element_set_state(element_.get(), GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE,
          "Starting");

  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  gst_pad_push_event(feed_.get(), gst_event_new_stream_start("self-test"));
  gst_pad_push_event(feed_.get(), gst_event_new_caps(caps.get()));
  gst_pad_push_event(feed_.get(), gst_event_new_segment(&segment));

  const MiniObjectPtr<GstQuery> query(gst_query_new_allocation(caps.get(), TRUE));
  require(gst_pad_peer_query(feed_.get(), query.get()) != FALSE &&
              gst_query_get_n_allocation_pools(query.get()) > 0,
          "Asking for a pool");
  GstBufferPool* pool = nullptr;
  gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, nullptr, nullptr, nullptr);
  pool_.reset(pool);
  require(pool_ && gst_buffer_pool_set_active(pool, TRUE) != FALSE, "Starting the pool");
}

BufferPtr LoneElement::pooled_frame() {
  GstBuffer* frame = nullptr;
  require(gst_buffer_pool_acquire_buffer(pool_.get(), &frame, nullptr) == GST_FLOW_OK,
          "Taking a frame from the pool");
  return BufferPtr(frame);
}

BufferPtr LoneElement::filter(BufferPtr frame) {
  require(gst_pad_push(feed_.get(), frame.release()) == GST_FLOW_OK && result_, "Filtering");
  return std::move(result_);
}

void LoneElement::require(bool succeeded, const char* step) const {
  const MiniObjectPtr<GstMessage> message(gst_bus_pop_filtered(bus_.get(), GST_MESSAGE_ERROR));
  if (!message && succeeded) return;
  if (!message) throw Error(Failure::device, text(step, " failed."));
  g_autoptr(GError) error = nullptr;
  g_autofree gchar* detail = nullptr;
  gst_message_parse_error(message.get(), &error, &detail);
  const bool lacks =
      g_error_matches(error, GST_CORE_ERROR, GST_CORE_ERROR_NOT_IMPLEMENTED) != FALSE;
  throw Error(lacks ? Failure::unsupported : Failure::device, error->message,
              detail != nullptr ? detail : "");
}

}  // namespace clvideo::info
