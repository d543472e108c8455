#include "elements/clblur/blur_properties.hpp"

namespace clvideo {

std::vector<GParamSpec*> BlurProperties::specs() {
  const GType methods =
      register_enum("GstClvideoBlurMethod",
                    {{"gaussian", "Gaussian blur"},
                     {"box", "Box blur, of the Gaussian's variance"},
                     {"pixelate", "Cells 2*sigma wide"},
                     {"fill", "One colour; the only method that cannot be partly undone"}});
  const GType shapes = register_enum(
      "GstClvideoRegionShape", {{"rectangle", "The whole box"},
                                {"ellipse", "The ellipse inside the box"},
                                {"mask", "A detection's segmentation, or its box if it has none"}});
  const GType empty_frames = register_enum(
      "GstClvideoOnEmpty",
      {{"pass", "Cover nothing but the fixed zones"}, {"cover", "Cover the whole frame"}});
  const BlurSettings defaults;
  return {
      g_param_spec_double("sigma", "Sigma",
                          "The Gaussian's standard deviation in luma pixels; below 0 it sharpens",
                          -20, kMaxSigma, defaults.sigma, kControllable),
      premultiply_property(),
      g_param_spec_enum("method", "Method", "How to cover", methods, 0, kLive),
      g_param_spec_uint("color", "Colour", "The colour of method=fill, as ARGB", 0, G_MAXUINT32,
                        defaults.color, kControllable),
      g_param_spec_string("regions", "Regions",
                          "Fixed zones to cover, as x,y,w,h;polygon:x,y,x,y,x,y in pixels or with "
                          "%, or none. With regions and roi "
                          "both empty, the whole frame is covered",
                          "", kLive),
      g_param_spec_string("roi", "ROI types",
                          "Types of detection and mask to cover, comma-separated, or * for all", "",
                          kLive),
      g_param_spec_double("min-confidence", "Minimum confidence",
                          "Detections that state a lower confidence are ignored", 0, 1, 0,
                          kControllable),
      g_param_spec_enum("on-empty", "On empty",
                        "What to do with a frame in which roi selects nothing", empty_frames, 0,
                        kLive),
      g_param_spec_uint("roi-hold", "ROI hold",
                        "Frames for which a box stays covered after its detector loses it", 0,
                        G_MAXINT, 0, kLive),
      g_param_spec_double("region-strength", "Region strength",
                          "A region's sigma is at least this fraction of its shorter side; with "
                          "invert, only a frame that is covered whole",
                          0, 1, defaults.region_strength, kControllable),
      g_param_spec_enum("shape", "Shape", "The shape of each region", shapes, 0, kLive),
      g_param_spec_double("margin", "Margin",
                          "Grows each side of a box by this fraction of its size", 0, 10, 0,
                          kControllable),
      g_param_spec_double("feather", "Feather",
                          "The width of a soft edge outside each region, in pixels", 0, 4096, 0,
                          kControllable),
      g_param_spec_boolean("invert", "Invert", "Cover everything but the regions", FALSE,
                           kControllable),
      g_param_spec_boolean("keep-tags", "Keep tags",
                           "With regions or roi set, also pass on tags that may hold a picture, a "
                           "place, a time, a device or a name",
                           FALSE, kLive),
  };
}

std::unique_ptr<Settings> BlurProperties::read(const Properties::Reader& read) {
  auto settings = std::make_unique<BlurProperties>();
  settings->blur = {.method = read.choice<BlurMethod>("method"),
                    .sigma = read.number("sigma"),
                    .premultiply = read.flag("premultiply"),
                    .color = read.natural("color"),
                    .region_strength = read.number("region-strength"),
                    .shape = read.choice<RegionShape>("shape"),
                    .margin = read.number("margin"),
                    .feather = read.number("feather"),
                    .invert = read.flag("invert")};
  settings->roi_hold = read.natural("roi-hold");
  settings->roi = RoiTypes(read.string("roi"));
  settings->min_confidence = static_cast<float>(read.number("min-confidence"));
  settings->keeps_tags = read.flag("keep-tags");
  settings->on_empty = read.choice<OnEmpty>("on-empty");
  try {
    std::optional<std::vector<Zone>> zones = parse_zones(read.string("regions"));
    settings->lists_zones = zones.has_value();
    if (zones) settings->zones = std::move(*zones);
  } catch (const Error& error) {
    settings->zones_error = error;
  }
  return settings;
}

void BlurProperties::check_zones() const {
  if (zones_error) throw Error(*zones_error);
}

}  // namespace clvideo
