#include "pipeline/context.hpp"

#include "compute/device/drivers.hpp"

struct _GstClvideoContext {
  GstObject parent;
  clvideo::DevicePtr* device;
  gboolean wrapped;
};

G_DEFINE_TYPE(GstClvideoContext, gst_clvideo_context, GST_TYPE_OBJECT)

static void gst_clvideo_context_class_init(GstClvideoContextClass* klass) {
  G_OBJECT_CLASS(klass)->finalize = [](GObject* object) {
    delete GST_CLVIDEO_CONTEXT(object)->device;
    G_OBJECT_CLASS(gst_clvideo_context_parent_class)->finalize(object);
  };
}

static void gst_clvideo_context_init(GstClvideoContext* /*self*/) {}

namespace clvideo {
namespace {

ContextPtr context_in(const GstContext* shared) {
  GstClvideoContext* context = nullptr;
  if (shared != nullptr) {
    gst_structure_get(gst_context_get_structure(shared), "context", GST_CLVIDEO_TYPE_CONTEXT,
                      &context, nullptr);
  }
  return ContextPtr(context);
}

ContextPtr context_set_on(GstElement* element) {
  return context_in(
      MiniObjectPtr<GstContext>(gst_element_get_context(element, GST_CLVIDEO_CONTEXT_TYPE)).get());
}

bool suits(const GstClvideoContext& context, const std::string& wanted, bool is_default) {
  const Device& device = **context.device;
  if (device.is_lost() && context.wrapped == FALSE) return false;
  if (is_default || is_auto(wanted)) return true;
  const DeviceList list = list_devices();
  return !list.infos.empty() && list.handles[choose_device(list.infos, wanted)] == device.handle();
}

}  // namespace

ContextPtr context_for(DevicePtr device, bool wrapped) {
  ContextPtr context(
      GST_CLVIDEO_CONTEXT(gst_object_ref_sink(g_object_new(GST_CLVIDEO_TYPE_CONTEXT, nullptr))));
  context->device = new DevicePtr(std::move(device));
  context->wrapped = static_cast<gboolean>(wrapped);
  return context;
}

MiniObjectPtr<GstContext> shareable(GstClvideoContext* context, gboolean persistent) {
  MiniObjectPtr<GstContext> shared(gst_context_new(GST_CLVIDEO_CONTEXT_TYPE, persistent));
  gst_structure_set(gst_context_writable_structure(shared.get()), "context",
                    GST_CLVIDEO_TYPE_CONTEXT, context, nullptr);
  return shared;
}

ContextPtr context_in_use_by(GstElement* element) {
  if (ContextPtr context = GST_IS_BIN(element) != FALSE ? context_set_on(element) : nullptr)
    return context;
  const MiniObjectPtr<GstQuery> query(gst_query_new_context(GST_CLVIDEO_CONTEXT_TYPE));
  GstContext* shared = nullptr;
  if (gst_element_query(element, query.get()) != FALSE)
    gst_query_parse_context(query.get(), &shared);
  return shared != nullptr ? context_in(shared) : context_set_on(element);
}

const DevicePtr& device_of(GstClvideoContext* context) {
  if (GST_CLVIDEO_IS_CONTEXT(context) == FALSE || context->device == nullptr) {
    throw Error(Failure::settings,
                "The context is not valid. Make one with gst_clvideo_context_new().");
  }
  return *context->device;
}

std::string default_device() {
  const char* chosen = g_getenv("GST_CLVIDEO_DEVICE");
  return chosen != nullptr && *chosen != '\0' ? chosen : "auto";
}

MiniObjectPtr<GstContext> ask_neighbours(GstElement* element, const char* type) {
  const MiniObjectPtr<GstQuery> query(gst_query_new_context(type));
  const auto ask_until_answered = [](GstElement* /*element*/, GstPad* pad,
                                     gpointer data) -> gboolean {
    auto* asked = static_cast<GstQuery*>(data);
    GstContext* shared = nullptr;
    if (gst_pad_peer_query(pad, asked) != FALSE) gst_query_parse_context(asked, &shared);
    return shared == nullptr ? TRUE : FALSE;
  };
  for (const auto for_each_pad : {gst_element_foreach_src_pad, gst_element_foreach_sink_pad}) {
    for_each_pad(element, ask_until_answered, query.get());
    GstContext* shared = nullptr;
    gst_query_parse_context(query.get(), &shared);
    if (shared != nullptr) return MiniObjectPtr<GstContext>(gst_context_ref(shared));
  }
  return nullptr;
}

// Those that elements announce are not persistent.
bool has_applications_context(GstElement* element) {
  const MiniObjectPtr<GstContext> given(gst_element_get_context(element, GST_CLVIDEO_CONTEXT_TYPE));
  return given && gst_context_is_persistent(given.get()) != FALSE;
}

ContextPtr find_or_make_context(GstElement* element, const std::string& wanted, bool is_default) {
  const auto usable = [&](const ContextPtr& context) {
    return context && context->device != nullptr && suits(*context, wanted, is_default);
  };
  if (ContextPtr context = context_set_on(element); usable(context)) return context;
  if (ContextPtr context = context_in(ask_neighbours(element, GST_CLVIDEO_CONTEXT_TYPE).get());
      usable(context))
    return context;
  gst_element_post_message(
      element, gst_message_new_need_context(GST_OBJECT(element), GST_CLVIDEO_CONTEXT_TYPE));
  if (ContextPtr context = context_set_on(element); usable(context)) return context;

  ContextPtr context = context_for(Device::open(wanted));
  gst_element_post_message(
      element,
      gst_message_new_have_context(GST_OBJECT(element), shareable(context.get(), FALSE).release()));
  return context;
}

bool answer_context_query(GstQuery* query, GstClvideoContext* context) {
  const gchar* type = nullptr;
  gst_query_parse_context_type(query, &type);
  if (context == nullptr || g_strcmp0(type, GST_CLVIDEO_CONTEXT_TYPE) != 0) return false;
  gst_query_set_context(query, shareable(context, FALSE).get());
  return true;
}

}  // namespace clvideo
