#include "api/tensor_pipeline.hpp"

#include "base/text.hpp"
#include "files/cut_off.hpp"
#include "files/exif.hpp"

namespace clvideo {
namespace {

// An error does not wake a thread that waits for a sample.
constexpr GstClockTime kErrorInterval = 50 * GST_MSECOND;
constexpr gint64 kLongestRest = gint64{3} * G_USEC_PER_SEC;

std::string uri_of(const std::string& source) {
  // A file may be named like a URI.
  if (g_file_test(source.c_str(), G_FILE_TEST_EXISTS) == FALSE &&
      source.find("://") != std::string::npos)
    return source;
  const StringPtr absolute(g_canonicalize_filename(source.c_str(), nullptr));
  return StringPtr(g_filename_to_uri(absolute.get(), nullptr, nullptr)).get();
}

// Empty if the source is no file.
std::string path_of(const std::string& source) {
  const StringPtr path(g_filename_from_uri(uri_of(source).c_str(), nullptr, nullptr));
  return path ? path.get() : "";
}

// The tag goes just before the first frame, when the stream has been announced.
void send_orientation(GstElement* element, const char* orientation) {
  const ObjectPtr<GstPad> sink(gst_element_get_static_pad(element, "sink"));
  const auto send = [](GstPad* pad, GstPadProbeInfo*, gpointer value) {
    gst_pad_send_event(
        pad, gst_event_new_tag(gst_tag_list_new(GST_TAG_IMAGE_ORIENTATION, value, nullptr)));
    return GST_PAD_PROBE_REMOVE;
  };
  gst_pad_add_probe(sink.get(), GST_PAD_PROBE_TYPE_BUFFER, send, const_cast<char*>(orientation),
                    nullptr);
}

// Before GStreamer 1.24 they rank no higher than the software decoders.
G_GNUC_BEGIN_IGNORE_DEPRECATIONS
GValueArray* with_nvidias_first(GstElement* /*decoder*/, GstPad* /*pad*/, GstCaps* /*caps*/,
                                GValueArray* factories) {
  GValueArray* sorted = g_value_array_copy(factories);
  std::stable_partition(sorted->values, sorted->values + sorted->n_values, [](const GValue& value) {
    auto* factory = GST_PLUGIN_FEATURE(g_value_get_object(&value));
    return g_strcmp0(gst_plugin_feature_get_plugin_name(factory), "nvcodec") == 0 ||
           gst_element_factory_list_is_type(GST_ELEMENT_FACTORY(factory),
                                            GST_ELEMENT_FACTORY_TYPE_PARSER) != FALSE;
  });
  return sorted;
}
G_GNUC_END_IGNORE_DEPRECATIONS

// decodebin never comes to the end of a GIF, so that gets no decoder, which is an error.
int skip_gifs(GstElement* /*decoder*/, GstPad* /*pad*/, GstCaps* caps,
              GstElementFactory* /*factory*/) {
  constexpr int try_it = 0;
  constexpr int skip_it = 2;
  return gst_structure_has_name(gst_caps_get_structure(caps, 0), "image/gif") != FALSE ? skip_it
                                                                                       : try_it;
}

bool has_running_thread(GstElement* bin) {
  const auto is_busy = [](gconstpointer item, gconstpointer) -> gint {
    const auto is_idle = [](GstElement*, GstPad* pad, gpointer) -> gboolean {
      return static_cast<gboolean>(gst_pad_get_task_state(pad) != GST_TASK_STARTED);
    };
    auto* element = GST_ELEMENT(g_value_get_object(static_cast<const GValue*>(item)));
    return element->numpads == 0 ? 1 : gst_element_foreach_pad(element, is_idle, nullptr);
  };
  g_autoptr(GstIterator) elements = gst_bin_iterate_recurse(GST_BIN(bin));
  g_auto(GValue) busy = G_VALUE_INIT;
  return gst_iterator_find_custom(elements, is_busy, &busy, nullptr) != FALSE;
}

void link_first_video(GstElement* /*decoder*/, GstPad* pad, GstElement* next) {
  const ObjectPtr<GstPad> sink(gst_element_get_static_pad(next, "sink"));
  gst_pad_link(pad, sink.get());
}

}  // namespace

void TensorPipeline::Stop::operator()(GstElement* pipeline) const {
  gst_element_set_state(pipeline, GST_STATE_NULL);
  gst_object_unref(pipeline);
}

GstElement* TensorPipeline::add(const char* factory) {
  GstElement* element = gst_element_factory_make(factory, nullptr);
  if (element == nullptr)
    throw Error(Failure::no_device,
                text("GStreamer has no ", factory, ". Install gstreamer1.0-plugins-base."));
  gst_bin_add(GST_BIN(pipeline_.get()), element);
  return element;
}

TensorPipeline::TensorPipeline(const char* source, const char* const* settings)
    : source_(source), pipeline_(GST_ELEMENT(gst_object_ref_sink(gst_pipeline_new(nullptr)))) {
  // A program that has only the library needs no plugin file.
  static const gboolean are_registered = gst_clvideo_register_elements(nullptr);
  invariant(are_registered != FALSE, "the elements can be registered");
  GstElement* decoder = decoder_ = add("uridecodebin");
  GstElement* queue = add("queue");
  GstElement* tensor = add("cltensor");
  sink_ = add("appsink");
  for (; settings != nullptr && *settings != nullptr; ++settings) apply(*settings, tensor);

  const CapsPtr video(gst_caps_from_string("video/x-raw(ANY)"));
  const CapsPtr tensors(
      gst_caps_from_string(text("other/tensors(", memory_->feature(), ')').c_str()));
  g_object_set(decoder, "uri", uri_of(source_).c_str(), "caps", video.get(), "expose-all-streams",
               FALSE, nullptr);
  g_object_set(queue, "max-size-buffers", 2, "max-size-bytes", 0, "max-size-time", guint64{0},
               nullptr);
  g_object_set(sink_, "caps", tensors.get(), "sync", FALSE, "max-buffers", 2, "enable-last-sample",
               FALSE, nullptr);
  g_signal_connect(decoder, "autoplug-sort", G_CALLBACK(with_nvidias_first), nullptr);
  g_signal_connect(decoder, "autoplug-select", G_CALLBACK(skip_gifs), nullptr);
  g_signal_connect(decoder, "pad-added", G_CALLBACK(link_first_video), queue);
  gst_element_link_many(queue, tensor, sink_, nullptr);
  if (const char* orientation = exif_of(path_of(source_)).orientation)
    send_orientation(queue, orientation);
  memory_->use_applications_context(pipeline_.get());
  // Nothing reads other messages, and a stream may run for days.
  gst_bus_set_sync_handler(
      GST_ELEMENT_BUS(pipeline_.get()),
      [](GstBus*, GstMessage* message, gpointer) {
        if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) return GST_BUS_PASS;
        gst_message_unref(message);
        return GST_BUS_DROP;
      },
      nullptr, nullptr);
  if (gst_element_set_state(pipeline_.get(), GST_STATE_PLAYING) != GST_STATE_CHANGE_FAILURE) return;
  throw_any_error();
  throw Error(Failure::bad_frame,
              text('"', source_, "\" cannot be opened. Check that it is a video."));
}

void TensorPipeline::apply(std::string_view setting, GstElement* tensor) {
  const size_t equals = setting.find('=');
  const std::string name(setting.substr(0, equals));
  const std::string typed(equals != std::string_view::npos ? setting.substr(equals + 1) : "");
  if (name == "device" && (typed == "cuda" || typed == "cuda:0")) {
    const CapsPtr cuda(gst_caps_from_string("other/tensors(memory:CUDAMemory)"));
    memory_ = memory_kind_of(gst_caps_get_features(cuda.get(), 0));
    if (memory_ != nullptr) return;
    throw Error(Failure::unsupported,
                "This clvideo was built without CUDA memory, which needs GStreamer 1.24 and "
                "cuda.h. Build it with -Dcuda=enabled, or leave device out.");
  }
  if (name == "device" && typed.starts_with("cuda:"))
    throw Error(Failure::settings,
                "Batches go to CUDA's first GPU. Choose another with CUDA_VISIBLE_DEVICES, and say "
                "device=cuda.");
  GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(tensor), name.c_str());
  if (spec == nullptr || spec->owner_type != G_OBJECT_TYPE(tensor) ||
      (spec->flags & G_PARAM_WRITABLE) == 0)
    throw Error(Failure::settings, text("cltensor has no property \"", name,
                                        "\". gst-inspect-1.0 cltensor lists them."));
  g_auto(GValue) value = G_VALUE_INIT;
  g_value_init(&value, spec->value_type);
  if (G_VALUE_HOLDS_STRING(&value)) {
    g_value_set_string(&value, typed.c_str());
  } else if (gst_value_deserialize(&value, typed.c_str()) == FALSE ||
             g_param_value_validate(spec, &value) != FALSE) {
    throw Error(Failure::settings, text(name, " cannot be \"", typed,
                                        "\". gst-inspect-1.0 cltensor lists its values."));
  }
  g_object_set_property(G_OBJECT(tensor), spec->name, &value);
}

void TensorPipeline::throw_any_error() {
  const MiniObjectPtr<GstMessage> message(gst_bus_pop(GST_ELEMENT_BUS(pipeline_.get())));
  if (!message) return;
  has_ended_ = true;
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message.get(), &error, nullptr);
  if (std::string_view(G_OBJECT_TYPE_NAME(GST_MESSAGE_SRC(message.get()))) == "GstClTensor")
    throw Error(Failure::settings, error->message);
  throw Error(Failure::bad_frame, text('"', source_, "\" cannot be read: ", error->message,
                                       " Check that it is there and whole, has a video track, and "
                                       "that GStreamer has its decoder."));
}

// decodebin can lose the error of a demuxer that fails at once, and then all its threads rest.
bool TensorPipeline::has_stalled() {
  const gint64 now = g_get_monotonic_time();
  if (last_busy_ == 0 || decoder_->numsrcpads > 0 || path_of(source_).empty() ||
      has_running_thread(decoder_))
    last_busy_ = now;
  return now - last_busy_ > kLongestRest;
}

MiniObjectPtr<GstSample> TensorPipeline::pull(GstClockTime timeout) {
  for (GstClockTime left = timeout; !has_ended_;) {
    const GstClockTime slice = std::min(left, kErrorInterval);
    GstSample* sample = nullptr;
    g_signal_emit_by_name(sink_, "try-pull-sample", slice, &sample);
    has_had_frames_ = has_had_frames_ || sample != nullptr;
    if (sample != nullptr) return MiniObjectPtr<GstSample>(sample);
    gboolean is_at_end = FALSE;
    g_object_get(sink_, "eos", &is_at_end, nullptr);
    // A source that fails also ends its stream.
    throw_any_error();
    if (is_at_end != FALSE || (!has_had_frames_ && has_stalled())) has_ended_ = true;
    if (has_ended_ && is_cut_off(path_of(source_))) {
      throw Error(Failure::bad_frame,
                  text('"', source_,
                       "\" is cut off. Get a whole copy, or save what is left of it with ffmpeg."));
    }
    if (has_ended_ && !has_had_frames_) {
      throw Error(Failure::bad_frame,
                  text("GStreamer finds no frame in \"", source_,
                       "\". Check that it is whole, and put it through clvideo convert."));
    }
    if ((left -= slice) == 0) break;
  }
  return nullptr;
}

}  // namespace clvideo
