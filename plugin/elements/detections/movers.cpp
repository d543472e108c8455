#include "elements/detections/movers.hpp"

#include <gst/base/gstbasetransform.h>
#include <gst/video/video.h>

#include <atomic>
#include <mutex>

#include "elements/metas/rotation_tag.hpp"

namespace clvideo {
namespace {

// Each moves the picture unless it has its default value.
constexpr std::array kMovingProperties{
    "video-direction", "flip-method", "left",     "right",       "top",      "bottom",   "zoom",
    "crop-left",       "crop-right",  "crop-top", "crop-bottom", "src-crop", "dest-crop"};
constexpr std::array kMovingMixerPadProperties{"xpos", "ypos", "width", "height"};
// These move it unless they pass buffers through.
constexpr std::array<std::string_view, 8> kMovingPluginsAndElements{
    "geometrictransform", "effectv",  "frei0r",          "gltransformation",
    "gleffects",          "glshader", "cameraundistort", "dewarp"};

GParamSpec* property_of(gpointer object, const char* name) {
  GParamSpec* spec = g_object_class_find_property(G_OBJECT_GET_CLASS(object), name);
  return spec != nullptr && (spec->flags & G_PARAM_READABLE) != 0 ? spec : nullptr;
}

bool is_changed(gpointer object, GParamSpec* spec) {
  if (spec == nullptr) return false;
  g_auto(GValue) value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(object), spec->name, g_value_init(&value, spec->value_type));
  return g_param_value_defaults(spec, &value) == FALSE;
}

bool is_working(GstElement* element) {
  return !GST_IS_BASE_TRANSFORM(element) ||
         gst_base_transform_is_passthrough(GST_BASE_TRANSFORM(element)) == FALSE;
}

// What is known of one element. It lives as long as the element does.
class Watch {
 public:
  static Watch& of(GstElement* element) {
    static const GQuark key = g_quark_from_static_string("clvideo-watch");
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (gpointer known = g_object_get_qdata(G_OBJECT(element), key))
      return *static_cast<Watch*>(known);
    auto* watch = new Watch(element);
    g_object_set_qdata_full(G_OBJECT(element), key, watch,
                            [](gpointer old) { delete static_cast<Watch*>(old); });
    return *watch;
  }

  Effects effects(const Hop& hop) {
    Effects effects{.deinterlaces = is_deinterlacer_ && deinterlaces(hop),
                    .changes_speed = is_changed(element_, rate_)};
    if (moving_.empty() && add_borders_ == nullptr && !is_mixer_ && !is_effect_) return effects;
    const MiniObjectPtr<GstEvent> start(
        gst_pad_get_sticky_event(hop.sink.get(), GST_EVENT_STREAM_START, 0));
    const guint32 stream = start ? gst_event_get_seqnum(start.get()) : GST_SEQNUM_INVALID;
    if (stream_.exchange(stream) != stream) has_moved_ = false;
    if (!has_moved_ && moves(hop)) has_moved_ = true;
    effects.moves_picture = has_moved_;
    return effects;
  }

 private:
  explicit Watch(GstElement* element)
      : element_(element), add_borders_(property_of(element, "add-borders")) {
    GstElementFactory* factory = gst_element_get_factory(element);
    const auto is_listed = [](const char* name) {
      return name != nullptr && std::ranges::any_of(kMovingPluginsAndElements, [&](auto listed) {
               return std::string_view(name).starts_with(listed);
             });
    };
    is_effect_ = factory != nullptr &&
                 (is_listed(GST_OBJECT_NAME(factory)) ||
                  is_listed(gst_plugin_feature_get_plugin_name(GST_PLUGIN_FEATURE(factory))));
    is_mixer_ = GST_IS_VIDEO_AGGREGATOR(element);
    const char* kind = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
    is_deinterlacer_ = kind != nullptr && g_strrstr(kind, "Deinterlace") != nullptr;
    if (std::string_view(G_OBJECT_TYPE_NAME(element)) == "GstVideoRate")
      rate_ = property_of(element, "rate");
    for (const char* name : kMovingProperties) {
      if (GParamSpec* spec = property_of(element, name)) moving_.push_back(spec);
    }
    // A property may be set, and set back, between two frames that we see.
    const auto on_change = +[](GObject* changed, GParamSpec* spec, Watch* self) {
      if (std::ranges::count(self->moving_, spec) > 0 && is_changed(changed, spec))
        self->has_moved_ = true;
    };
    if (!moving_.empty()) g_signal_connect(element, "notify", G_CALLBACK(on_change), this);
  }

  // It may have been told to take progressive video for interlaced.
  bool deinterlaces(const Hop& hop) const {
    const std::optional<GstVideoInfo> input = video_on(hop.sink.get());
    return (input && GST_VIDEO_INFO_IS_INTERLACED(&*input)) ||
           is_changed(element_, property_of(element_, "mode")) ||
           (GST_IS_BASE_TRANSFORM(element_) && is_working(element_));
  }

  bool moves_by(GParamSpec* spec, const Hop& hop) const {
    if (spec->value_type != GST_TYPE_VIDEO_ORIENTATION_METHOD) return is_changed(element_, spec);
    GstVideoOrientationMethod method = GST_VIDEO_ORIENTATION_IDENTITY;
    g_object_get(element_, spec->name, &method, nullptr);
    if (method == GST_VIDEO_ORIENTATION_AUTO) method = RotationTag::on(hop.sink.get()).method();
    return method != GST_VIDEO_ORIENTATION_IDENTITY;
  }

  bool moves(const Hop& hop) const {
    if (is_effect_ && is_working(element_)) return true;
    if (std::ranges::any_of(moving_, [&](GParamSpec* spec) { return moves_by(spec, hop); }))
      return true;
    const std::optional<GstVideoInfo> from = video_on(hop.sink.get());
    const std::optional<GstVideoInfo> to = video_on(hop.source.get());
    if (!from || !to) return false;
    if (is_mixer_) {
      return from->width != to->width || from->height != to->height ||
             std::ranges::any_of(kMovingMixerPadProperties, [&](const char* name) {
               return is_changed(hop.sink.get(), property_of(hop.sink.get(), name));
             });
    }
    gboolean adds_borders = FALSE;
    if (add_borders_ != nullptr) g_object_get(element_, "add-borders", &adds_borders, nullptr);
    return adds_borders != FALSE && changes_shape(*from, *to);
  }

  GstElement* element_;
  GParamSpec* add_borders_;
  GParamSpec* rate_ = nullptr;
  std::vector<GParamSpec*> moving_;
  bool is_effect_ = false;
  bool is_mixer_ = false;
  bool is_deinterlacer_ = false;
  std::atomic<guint32> stream_ = GST_SEQNUM_INVALID;
  std::atomic<bool> has_moved_ = false;
};

}  // namespace

Effects effects_of(const Hop& hop) {
  return Watch::of(hop.element.get()).effects(hop);
}

std::optional<GstVideoInfo> video_on(GstPad* pad) {
  const CapsPtr caps(gst_pad_get_current_caps(pad));
  GstVideoInfo info;
  const bool is_raw =
      caps && gst_structure_has_name(gst_caps_get_structure(caps.get(), 0), "video/x-raw") != FALSE;
  return is_raw && gst_video_info_from_caps(&info, caps.get()) != FALSE ? std::optional(info)
                                                                        : std::nullopt;
}

bool changes_shape(const GstVideoInfo& from, const GstVideoInfo& to) {
  const auto aspect = [](const GstVideoInfo& of) {
    return 1.0 * of.width * of.par_n / of.height / of.par_d;
  };
  return std::abs(aspect(to) / aspect(from) - 1) > 1.0 / std::min(to.width, to.height);
}

}  // namespace clvideo
