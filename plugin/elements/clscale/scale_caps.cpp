#include "elements/clscale/scale_caps.hpp"

#include "elements/caps/caps_features.hpp"
#include "elements/caps/format_fixation.hpp"
#include "memory/formats/video_formats.hpp"

namespace clvideo {
namespace {

constexpr const char* kFieldOrder = "field-order";

bool has(const GstStructure* fields, const char* name) {
  return gst_structure_has_field(fields, name) != FALSE;
}

Size source_size(const Reshaping& reshaping, Size output) {
  output = reshaping.turned(output);
  const Size margins = reshaping.settings.crop.total();
  return {std::min(output.width, kMaxSide) + margins.width,
          std::min(output.height, kMaxSide) + margins.height};
}

void allow_either_field_order(GstStructure* fields) {
  const char* order = gst_structure_get_string(fields, kFieldOrder);
  // Each buffer of an alternate stream is one field, which stays what it is.
  if (g_strcmp0(gst_structure_get_string(fields, "interlace-mode"), "alternate") == 0) return;
  if (order == nullptr || gst_video_field_order_from_string(order) == GST_VIDEO_FIELD_ORDER_UNKNOWN)
    return;
  GValue both = G_VALUE_INIT;
  gst_value_deserialize(g_value_init(&both, GST_TYPE_LIST), "{top-field-first,bottom-field-first}");
  gst_structure_take_value(fields, kFieldOrder, &both);
}

void fixate_field_order(const GstVideoInfo& from, bool swaps, GstStructure* to) {
  if (!has(to, kFieldOrder)) return;
  const bool top_first = GST_VIDEO_INFO_FIELD_ORDER(&from) == GST_VIDEO_FIELD_ORDER_TOP_FIELD_FIRST;
  gst_structure_fixate_field_string(to, kFieldOrder,
                                    top_first != swaps ? "top-field-first" : "bottom-field-first");
}

CapsPtr in_memory_of(const GstCaps* caps, const GstCaps* other) {
  CapsPtr moved(gst_caps_copy(caps));
  gst_caps_set_features(moved.get(), 0, gst_caps_features_copy(gst_caps_get_features(other, 0)));
  return moved;
}

CapsPtr without_color_tags(const GstCaps* caps) {
  CapsPtr plain(gst_caps_copy(caps));
  gst_structure_remove_fields(gst_caps_get_structure(plain.get(), 0), "colorimetry", "chroma-site",
                              nullptr);
  return plain;
}

// Whether all that the input says of its colours, the output says too.
bool repeats_color_tags(const GstCaps* input, const GstCaps* output) {
  return std::ranges::all_of(std::array{"colorimetry", "chroma-site"}, [&](const char* field) {
    const char* stated = gst_structure_get_string(gst_caps_get_structure(input, 0), field);
    return stated == nullptr ||
           g_strcmp0(stated, gst_structure_get_string(gst_caps_get_structure(output, 0), field)) ==
               0;
  });
}

}  // namespace

bool Reshaping::is_any() const {
  return settings.crop != Margins{} || settings.zoom != Zoom{} || orientation != Orientation{};
}

Size Reshaping::turned(Size size) const {
  return orientation.transposed ? Size{size.height, size.width} : size;
}

bool Reshaping::swaps_fields(const Rect& crop) const {
  return settings.zoom == Zoom{} && (orientation.flip_y ? crop.y.end - 1 : crop.y.begin) % 2 == 1;
}

CapsPtr possible_caps(GstPadDirection direction, GstCaps* caps, const Reshaping& reshaping) {
  const bool reshapes = reshaping.is_any();
  const auto widened = [&](bool any_pixel_aspect) {
    return in_every_memory(
        caps, !reshapes && !reshaping.settings.recolors(), [&](GstStructure* fields) {
          gst_structure_remove_fields(fields, "format", "colorimetry", "chroma-site", "width",
                                      "height", nullptr);
          if (reshapes) allow_either_field_order(fields);
          if (!has(fields, kPixelAspect)) return;
          gst_structure_set(fields, kPixelAspect, GST_TYPE_FRACTION, 1, 1, nullptr);
          if (any_pixel_aspect) {
            gst_structure_set(fields, kPixelAspect, GST_TYPE_FRACTION_RANGE, 1, G_MAXINT, G_MAXINT,
                              1, nullptr);
          }
        });
  };
  if (direction == GST_PAD_SINK) return widened(true);
  // Square pixels come first, because a source that has no opinion takes a range's lowest value.
  CapsPtr possible(gst_caps_merge(widened(false).release(), widened(true).release()));
  if (!reshapes) return possible;
  // Upstream's first choice is the size that needs no scaling.
  CapsPtr unscaled = in_every_memory(caps, false, [&](GstStructure* fields) {
    Size size;
    if (gst_structure_get(fields, "width", G_TYPE_INT, &size.width, "height", G_TYPE_INT,
                          &size.height, nullptr) == FALSE) {
      gst_structure_remove_fields(fields, "width", "height", nullptr);
      return;
    }
    size = source_size(reshaping, size);
    gst_structure_set(fields, "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height,
                      nullptr);
  });
  return CapsPtr(gst_caps_merge(unscaled.release(), possible.release()));
}

ScaleCaps::Choices ScaleCaps::Choices::of(const Reshaping& reshaping) {
  const ScaleProperties& settings = reshaping.settings;
  return {reshaping.orientation.transposed,
          settings.add_borders && settings.border_fill != BorderFill::color,
          settings.color.tone_map, settings.size_multiple, settings.crop.fits_caps()};
}

void ScaleCaps::note_input(const GstCaps* caps) {
  const GstVideoInfo info = video_info_of(caps);
  if (first_guess_ || !GST_VIDEO_INFO_IS_YUV(&info)) return;
  first_guess_ = video_info_of(without_color_tags(caps).get());
  // GStreamer 1.22 guesses no siting for caps that have a colorimetry.
  if (!has(gst_caps_get_structure(caps, 0), "chroma-site"))
    first_guess_->chroma_site = info.chroma_site;
}

CapsPtr ScaleCaps::interpreted(GstCaps* input) const {
  CapsPtr tagged(gst_caps_copy(input));
  const GstVideoInfo info = video_info_of(input);
  if (!first_guess_ || !GST_VIDEO_INFO_IS_YUV(&info)) return tagged;
  GstStructure* fields = gst_caps_get_structure(tagged.get(), 0);
  const GstVideoColorimetry colorimetry =
      stated_colorimetry(input, info, first_guess_->colorimetry);
  if (const StringPtr name{gst_video_colorimetry_to_string(&colorimetry)})
    gst_structure_set(fields, "colorimetry", G_TYPE_STRING, name.get(), nullptr);
  const StringPtr site(gst_video_chroma_site_to_string(first_guess_->chroma_site));
  if (site && !has(fields, "chroma-site"))
    gst_structure_set(fields, "chroma-site", G_TYPE_STRING, site.get(), nullptr);
  return tagged;
}

CapsPtr ScaleCaps::fixate(GstPadDirection direction, GstCaps* caps, CapsPtr candidates,
                          const Reshaping& reshaping, GstCaps* last_output) {
  const ScaleProperties& settings = reshaping.settings;
  const bool is_downstream = direction == GST_PAD_SINK;
  const GstVideoInfo info = video_info_of(is_downstream ? interpreted(caps).get() : caps);
  CapsPtr fixed = with_closest_format(info, candidates.get(), settings.color);
  GstStructure* fields = gst_caps_get_structure(fixed.get(), 0);
  FrameGeometry geometry = FrameGeometry::of(gst_caps_get_structure(caps, 0));
  Rect crop = Rect::of(geometry.size);
  if (is_downstream) {
    const Size most = reshaping.turned(settings.crop.inside(crop, geometry.size).size());
    crop = settings.crop.inside(crop, reshaping.turned(nearest_allowed(fields, most)));
  }
  geometry.size = crop.size();
  if (reshaping.orientation.transposed) geometry = geometry.transposed();
  if (!is_downstream) {
    geometry.size = source_size(reshaping, crop.size());
    fixate_size(geometry, fields, {.adds_pixel_aspect = false});
    return CapsPtr(gst_caps_fixate(fixed.release()));
  }

  chosen_by_ = Choices::of(reshaping);
  cropped_away_ = settings.crop.total();
  size_is_given_ = gst_structure_has_field_typed(fields, "width", G_TYPE_INT) != FALSE &&
                   gst_structure_has_field_typed(fields, "height", G_TYPE_INT) != FALSE;
  Size multiple{settings.size_multiple, settings.size_multiple};
  // It is each field that an encoder divides into blocks.
  if (GST_VIDEO_INFO_IS_INTERLACED(&info) && multiple.height > 1) multiple.height *= 2;
  size_ = fixate_size(geometry, fields,
                      {.keeps_pixel_aspect = chosen_by_.fills_borders, .multiple = multiple});
  fixate_field_order(info, reshaping.swaps_fields(crop) && size_.rounded.height == crop.y.size(),
                     fields);

  const CapsPtr allowed(gst_caps_copy(fixed.get()));
  const auto is_allowed = [&](const GstCaps* choice) {
    return gst_caps_is_subset(choice, allowed.get()) != FALSE;
  };
  CapsPtr unchanged = in_memory_of(caps, fixed.get());
  fixate_colors(info, fields, settings.color);
  fixed.reset(gst_caps_fixate(fixed.release()));
  // Muxers refuse a change of caps, so a guess is no reason for one.
  if (last_output != nullptr && GST_VIDEO_INFO_IS_YUV(&info) &&
      repeats_color_tags(caps, last_output) && is_allowed(last_output) &&
      !is_hdr(video_info_of(last_output).colorimetry) &&
      gst_caps_is_equal(without_color_tags(last_output).get(),
                        without_color_tags(fixed.get()).get()) != FALSE) {
    return CapsPtr(gst_caps_ref(last_output));
  }
  const GstVideoInfo as_others_read_it = video_info_of(caps);
  if (is_allowed(unchanged.get()) && as_others_read_it.chroma_site == info.chroma_site &&
      gst_video_colorimetry_is_equal(&as_others_read_it.colorimetry, &info.colorimetry) != FALSE) {
    return unchanged;
  }
  return fixed;
}

// A crop that moves into a size which downstream has fixed keeps its caps, or every frame would
// renegotiate.
bool ScaleCaps::is_outdated(const Reshaping& reshaping) const {
  return Choices::of(reshaping) != chosen_by_ ||
         (reshaping.settings.crop.total() != cropped_away_ && !size_is_given_);
}

}  // namespace clvideo
