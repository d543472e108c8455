#include "elements/cldeinterlace/deinterlace_caps.hpp"

#include "base/text.hpp"
#include "elements/caps/caps_features.hpp"

namespace clvideo {
namespace {

constexpr const char* kInterlaceMode = "interlace-mode";

CapsPtr in_modes(GstCaps* caps, std::string_view modes) {
  const CapsPtr wanted(
      gst_caps_from_string(text("video/x-raw(ANY),interlace-mode={", modes, '}').c_str()));
  return CapsPtr(gst_caps_intersect_full(caps, wanted.get(), GST_CAPS_INTERSECT_FIRST));
}

// In every memory, with no word of fields, and at `times` over `divisor` of the frame rate.
CapsPtr at_other_rate(GstCaps* caps, int times, int divisor) {
  CapsPtr result = in_every_memory(caps, false, [&](GstStructure* fields) {
    gst_structure_remove_fields(fields, kInterlaceMode, "field-order", nullptr);
    int frames = 0;
    int seconds = 1;
    if (times == divisor) return;
    if (gst_structure_get_fraction(fields, "framerate", &frames, &seconds) != FALSE &&
        gst_util_fraction_multiply(frames, seconds, times, divisor, &frames, &seconds) != FALSE) {
      gst_structure_set(fields, "framerate", GST_TYPE_FRACTION, frames, seconds, nullptr);
    } else {
      gst_structure_remove_field(fields, "framerate");
    }
  });
  for (guint i = 0; i < gst_caps_get_size(result.get()); ++i) {
    GstCapsFeatures* features = gst_caps_get_features(result.get(), i);
    gst_caps_features_remove(features, GST_CAPS_FEATURE_FORMAT_INTERLACED);
    if (gst_caps_features_get_size(features) == 0)
      gst_caps_features_add(features, GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY);
  }
  return result;
}

CapsPtr as_single_fields(GstCaps* woven) {
  const CapsPtr fields = in_modes(woven, "alternate");
  for (guint i = 0; i < gst_caps_get_size(fields.get()); ++i)
    gst_caps_features_add(gst_caps_get_features(fields.get(), i),
                          GST_CAPS_FEATURE_FORMAT_INTERLACED);
  return in_every_memory(fields.get(), false, [](GstStructure*) {});
}

}  // namespace

bool needs_no_deinterlacing(const GstCaps* input, const DeinterlaceProperties& settings) {
  if (settings.mode != DeinterlaceMode::automatic)
    return settings.mode == DeinterlaceMode::disabled;
  const char* mode = gst_structure_get_string(gst_caps_get_structure(input, 0), kInterlaceMode);
  return mode == nullptr || std::string_view(mode) == "progressive";
}

CapsPtr caps_across(GstPadDirection direction, GstCaps* caps,
                    const DeinterlaceProperties& settings) {
  if (settings.mode == DeinterlaceMode::disabled) return CapsPtr(gst_caps_ref(caps));
  const bool takes_all = settings.mode == DeinterlaceMode::interlaced;
  const int rate = settings.fields == KeptFields::all ? 2 : 1;
  CapsPtr result(gst_caps_new_empty());
  const auto add = [&](CapsPtr more) {
    result.reset(gst_caps_merge(result.release(), more.release()));
  };
  if (direction == GST_PAD_SINK) {
    if (gst_caps_is_fixed(caps) != FALSE && needs_no_deinterlacing(caps, settings))
      return CapsPtr(gst_caps_ref(caps));
    const CapsPtr interlaced =
        takes_all ? CapsPtr(gst_caps_ref(caps)) : in_modes(caps, "interleaved,mixed,alternate");
    if (!takes_all) add(in_modes(caps, "progressive"));
    add(in_modes(at_other_rate(interlaced.get(), rate, 1).get(), "progressive"));
    return result;
  }
  const CapsPtr progressive = in_modes(caps, "progressive");
  const CapsPtr slower = at_other_rate(progressive.get(), 1, rate);
  add(takes_all ? in_modes(slower.get(), "progressive") : CapsPtr(gst_caps_ref(progressive.get())));
  add(in_modes(slower.get(), "interleaved,mixed"));
  add(as_single_fields(slower.get()));
  return result;
}

}  // namespace clvideo
