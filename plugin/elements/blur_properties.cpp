#include "elements/blur_properties.hpp"

#include "plan/text.hpp"

namespace clvideo {

std::vector<GParamSpec*> BlurProperties::specs() {
  const GType methods =
      register_enum("GstClvideoBlurMethod",
                    {{"gaussian", "Gaussian blur"},
                     {"box", "Box blur, of the Gaussian's variance"},
                     {"pixelate", "Cells 2*sigma wide"},
                     {"fill", "One colour; the only method that cannot be partly undone"}});
  const GType shapes =
      register_enum("GstClvideoRegionShape",
                    {{"rectangle", "The whole box"}, {"ellipse", "The ellipse inside the box"}});
  const BlurSettings defaults;
  return {
      g_param_spec_double("sigma", "Sigma",
                          "The Gaussian's standard deviation in luma pixels; below 0 it sharpens",
                          -20, kMaxSigma, defaults.sigma, kControllable),
      premultiply_property(),
      g_param_spec_enum("method", "Method", "How to cover", methods, 0, kLive),
      g_param_spec_uint("color", "Colour", "The colour of method=fill, as ARGB", 0, G_MAXUINT32,
                        defaults.color, kControllable),
      g_param_spec_string(
          "regions", "Regions",
          "Fixed zones to cover, as x,y,w,h;x,y,w,h in pixels or with %. With regions and roi "
          "both empty, the whole frame is covered",
          "", kLive),
      g_param_spec_string(
          "roi", "ROI types",
          "Types of region-of-interest meta to cover, comma-separated, or * for all", "", kLive),
      g_param_spec_uint("roi-hold", "ROI hold",
                        "Frames for which a box stays covered after its detector loses it", 0,
                        G_MAXINT, 0, kLive),
      g_param_spec_double(
          "region-strength", "Region strength",
          "A region's sigma is at least this fraction of its shorter side (not with invert)", 0, 1,
          defaults.region_strength, kControllable),
      g_param_spec_enum("shape", "Shape", "The shape of each region", shapes, 0, kLive),
      g_param_spec_double("margin", "Margin",
                          "Grows each side of a box by this fraction of its size", 0, 10, 0,
                          kControllable),
      g_param_spec_double("feather", "Feather",
                          "The width of a soft edge outside each region, in pixels", 0, 4096, 0,
                          kControllable),
      g_param_spec_boolean("invert", "Invert", "Cover everything but the regions", FALSE,
                           kControllable),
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
  // The separator of `regions` is an easy slip, which must not leave everything in the clear.
  std::string types = read.string("roi");
  std::ranges::replace(types, ';', ',');
  for (const std::string_view type : split(types, ',')) {
    if (!type.empty()) settings->roi_types.emplace_back(type);
  }
  try {
    settings->zones = parse_zones(read.string("regions"));
  } catch (const Error& error) {
    settings->zones_error = error;
  }
  return settings;
}

void BlurProperties::check_zones() const {
  if (zones_error) throw Error(*zones_error);
}

bool BlurProperties::selects(GQuark roi_type) const {
  const char* type = roi_type != 0 ? g_quark_to_string(roi_type) : "";
  // In any letter case: "Face" for "face" must not leave a face in the clear.
  return std::ranges::any_of(roi_types, [&](const std::string& wanted) {
    return wanted == "*" || g_ascii_strcasecmp(wanted.c_str(), type) == 0;
  });
}

}  // namespace clvideo
