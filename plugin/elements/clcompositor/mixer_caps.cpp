#include "elements/clcompositor/mixer_caps.hpp"

#include <map>

#include "elements/caps/caps_features.hpp"
#include "elements/caps/format_fixation.hpp"
#include "elements/clcompositor/pad.hpp"

namespace clvideo {
namespace {

struct MixedInput {
  GstVideoInfo info;
  SettingsPtr settings;
};

bool has_alpha(const MixedInput& input) {
  return GST_VIDEO_INFO_HAS_ALPHA(&input.info);
}

// The input whose format and colours the output is to be closest to.
GstVideoInfo leading_format(std::span<const MixedInput> inputs, bool wants_alpha) {
  std::map<GstVideoFormat, int64_t> pixels;
  std::pair<bool, int64_t> best{false, -1};
  GstVideoInfo leader;
  gst_video_info_set_format(&leader, GST_VIDEO_FORMAT_NV12, 320, 240);
  for (const MixedInput& input : inputs) {
    const std::pair rank{
        has_alpha(input) == wants_alpha,
        pixels[input.info.finfo->format] += int64_t{input.info.width} * input.info.height};
    if (rank <= best) continue;
    best = rank;
    leader = input.info;
  }
  return leader;
}

void prefer_fraction(GstStructure* fields, const char* name, int numerator, int denominator) {
  if (gst_structure_has_field(fields, name) == FALSE)
    gst_structure_set(fields, name, GST_TYPE_FRACTION, numerator, denominator, nullptr);
  gst_structure_fixate_field_nearest_fraction(fields, name, numerator, denominator);
}

void fixate_size_and_rate(std::span<const MixedInput> inputs, GstStructure* fields) {
  int par_n = 1;
  int par_d = 1;
  prefer_fraction(fields, "pixel-aspect-ratio", par_n, par_d);
  gst_structure_get_fraction(fields, "pixel-aspect-ratio", &par_n, &par_d);
  Size size = inputs.empty() ? Size{320, 240} : Size{1, 1};
  std::pair rate{0, 1};
  for (const auto& [info, settings] : inputs) {
    const auto& own = settings->as<PadProperties>();
    const Rect area = own.placement(info, par_n, par_d);
    if (area.empty()) continue;
    // Borders that keep the aspect count too, and a picture that starts outside counts whole.
    size.width = std::max(size.width, area.x.size() + std::max(2 * area.x.begin - own.corner.x, 0));
    size.height =
        std::max(size.height, area.y.size() + std::max(2 * area.y.begin - own.corner.y, 0));
    if (gst_util_fraction_compare(info.fps_n, info.fps_d, rate.first, rate.second) > 0)
      rate = {info.fps_n, info.fps_d};
  }
  if (rate.first == 0) rate = {25, 1};
  gst_structure_fixate_field_nearest_int(fields, "width", size.width);
  gst_structure_fixate_field_nearest_int(fields, "height", size.height);
  prefer_fraction(fields, "framerate", rate.first, rate.second);
}

// The bottom picture is the programme, and its fields are kept if it has any.
void fixate_interlacing(std::span<const MixedInput> inputs, GstStructure* fields) {
  const bool is_woven = !inputs.empty() && GST_VIDEO_INFO_IS_INTERLACED(&inputs[0].info) &&
                        inputs[0].info.interlace_mode != GST_VIDEO_INTERLACE_MODE_ALTERNATE;
  gst_structure_fixate_field_string(
      fields, "interlace-mode",
      is_woven ? gst_video_interlace_mode_to_string(inputs[0].info.interlace_mode) : "progressive");
  if (!is_woven ||
      g_strcmp0(gst_structure_get_string(fields, "interlace-mode"), "interleaved") != 0)
    return;
  const GstVideoFieldOrder order = GST_VIDEO_INFO_FIELD_ORDER(&inputs[0].info);
  if (order == GST_VIDEO_FIELD_ORDER_UNKNOWN) return;
  if (gst_structure_has_field(fields, "field-order") == FALSE)
    gst_structure_set(fields, "field-order", G_TYPE_STRING, gst_video_field_order_to_string(order),
                      nullptr);
  gst_structure_fixate_field_string(fields, "field-order", gst_video_field_order_to_string(order));
}

}  // namespace

CapsPtr mixer_output_caps() {
  const CapsPtr whole_frames = only(caps_without_overlays().get(), [](auto*, auto* features) {
    return gst_caps_features_contains(features, GST_CAPS_FEATURE_FORMAT_INTERLACED) == FALSE;
  });
  const CapsPtr modes(
      gst_caps_from_string("video/x-raw(ANY),interlace-mode={progressive,interleaved,mixed}"));
  return CapsPtr(
      gst_caps_intersect_full(whole_frames.get(), modes.get(), GST_CAPS_INTERSECT_FIRST));
}

CapsPtr fixate_mix(std::span<const ObjectPtr<GstPad>> pads, CapsPtr candidates) {
  std::vector<MixedInput> inputs;
  for (const ObjectPtr<GstPad>& pad : pads) {
    CompositorPad& own = CompositorPad::of(pad.get());
    const PadStreamPtr latest = own.frames.latest();
    if (latest && gst_aggregator_pad_is_inactive(GST_AGGREGATOR_PAD(pad.get())) == FALSE)
      inputs.push_back({latest->stream.info, own.properties.snapshot()});
  }
  const ColorSettings colors;
  GstVideoInfo leader = leading_format(inputs, true);
  CapsPtr fixed = with_closest_format(leader, candidates.get(), colors);
  // Without alpha in the output, a logo has no say in its colours.
  const char* format = gst_structure_get_string(gst_caps_get_structure(fixed.get(), 0), "format");
  if (!GST_VIDEO_FORMAT_INFO_HAS_ALPHA(
          gst_video_format_get_info(gst_video_format_from_string(format)))) {
    leader = leading_format(inputs, false);
    fixed = with_closest_format(leader, candidates.get(), colors);
  }
  GstStructure* fields = gst_caps_get_structure(fixed.get(), 0);
  fixate_size_and_rate(inputs, fields);
  fixate_interlacing(inputs, fields);
  fixate_colors(leader, fields, colors);
  return CapsPtr(gst_caps_fixate(fixed.release()));
}

}  // namespace clvideo
