#include "elements/clscale/scale_properties.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "plan/blur/blur_filter.hpp"

namespace clvideo {

Size Margins::total() const {
  return {std::max(left, 0) + std::max(right, 0), std::max(top, 0) + std::max(bottom, 0)};
}

std::optional<std::string> Margins::objection(Size picture) const {
  if (total().width < picture.width && total().height < picture.height) return std::nullopt;
  return text("crop-left=", left, " crop-right=", right, " crop-top=", top, " crop-bottom=", bottom,
              " leave nothing of a ", picture.width, "x", picture.height, " picture. Crop less.");
}

Rect Margins::inside(const Rect& area, Size output) const {
  if (const auto reason = objection(area.size())) throw Error(Failure::settings, *reason);
  const auto rest = [](Range whole, int before, int after, int wanted) {
    Range kept{whole.begin + std::max(before, 0), whole.end - std::max(after, 0)};
    const int spare = std::max(0, kept.size() - wanted);
    if (before < 0) kept.begin += after < 0 ? spare / 2 : spare;
    if (after < 0) kept.end -= before < 0 ? spare - spare / 2 : spare;
    return kept;
  };
  return {rest(area.x, left, right, output.width), rest(area.y, top, bottom, output.height)};
}

LutFile LutFile::at(const char* path) {
  try {
    return {path != nullptr && *path != '\0' ? read_cube(path) : nullptr};
  } catch (const Error& error) {
    return {.mistake = error};
  }
}

GParamSpec* scale_method_property() {
  const GType methods = register_enum("GstClvideoScaleMethod",
                                      {{"nearest-neighbour", "Nearest neighbour"},
                                       {"bilinear", "Bilinear"},
                                       {"4-tap", "Sinc, cut off after two lobes"},
                                       {"lanczos", "Lanczos, with as many lobes as the envelope"},
                                       {"bilinear2", "The same as bilinear"},
                                       {"sinc", "Sinc, cut off at the envelope"},
                                       {"hermite", "Cubic Hermite"},
                                       {"spline", "Cubic B-spline"},
                                       {"catrom", "Cubic Catmull-Rom"},
                                       {"mitchell", "Cubic Mitchell"},
                                       {"area", "The mean over each output pixel's area"}});
  return g_param_spec_enum("method", "Method", "The scaling filter", methods, 1, kLive);
}

GParamSpec* antialias_property() {
  return g_param_spec_boolean("antialias", "Antialias",
                              "Widen the filter by the ratio when shrinking", TRUE, kLive);
}

std::vector<GParamSpec*> ScaleProperties::specs() {
  const GType fills =
      register_enum("GstClvideoBorderFill", {{"color", "border-color"},
                                             {"blur", "The picture, enlarged and blurred"},
                                             {"crop", "Enlarge until there is no border"}});
  const GType gamma_modes = register_enum(
      "GstClvideoGammaMode", {{"none", "Never convert between SDR curves"},
                              {"remap", "Always convert"},
                              {"auto", "sRGB, BT.601, BT.709 and BT.2020 count as one curve"}});
  const GType primaries_modes = register_enum(
      "GstClvideoPrimariesMode", {{"none", "Never convert"},
                                  {"merge-only", "Always convert"},
                                  {"fast", "Always convert"},
                                  {"auto", "BT.709 and the two of BT.601 count as one gamut"}});
  const auto crop = [](const char* name, const char* nick, const char* blurb) {
    return g_param_spec_int(name, nick, blurb, -1, kMaxSide, 0, kControllable);
  };
  return {
      scale_method_property(),
      antialias_property(),
      g_param_spec_double("envelope", "Envelope", "Lobes of the lanczos and sinc filters", 1, 5, 2,
                          kLive),
      g_param_spec_double("sharpness", "Sharpness", "Divides the filter's width", 0.5, 1.5, 1,
                          kLive),
      g_param_spec_double("sharpen", "Sharpen", "Extra sharpening for the lanczos filter", 0, 1, 0,
                          kLive),
      g_param_spec_boolean("gamma-decode", "Gamma decode", "Scale in linear light", FALSE, kLive),
      g_param_spec_enum("gamma-mode", "Gamma mode",
                        "When to convert a transfer curve that the caps change", gamma_modes,
                        static_cast<int>(GammaMode::automatic), kLive),
      g_param_spec_enum("primaries-mode", "Primaries mode",
                        "When to convert primaries that the caps change", primaries_modes,
                        static_cast<int>(PrimariesMode::automatic), kLive),
      g_param_spec_boolean("tone-map", "Tone map",
                           "Make HDR into SDR if the caps ask for that, or for 8 bits", TRUE,
                           kLive),
      g_param_spec_double(
          "source-peak", "Source peak",
          "The brightest of an HDR source in nits; 0 takes it from the caps, or else 1000", 0,
          10000, 0, kLive),
      g_param_spec_double("sdr-white", "SDR white", "The nits that SDR white stands for", 1, 10000,
                          ColorSettings{}.sdr_white, kLive),
      g_param_spec_string("lut", "LUT",
                          "A .cube file, 1D or 3D, applied before any other change of colour", "",
                          kLive),
      g_param_spec_double("brightness", "Brightness", "Added to luma", -1, 1, 0, kControllable),
      g_param_spec_double("contrast", "Contrast", "Multiplies luma above black", 0, 2, 1,
                          kControllable),
      g_param_spec_double("saturation", "Saturation", "Multiplies chroma", 0, 2, 1, kControllable),
      g_param_spec_double("hue", "Hue", "Turns chroma, by half a turn at 1", -1, 1, 0,
                          kControllable),
      g_param_spec_int("size-multiple", "Size multiple",
                       "A width or height that the caps leave open is a multiple of this", 1, 1024,
                       1, kLive),
      g_param_spec_double("zoom", "Zoom", "Shows 1/zoom of the cropped picture on each axis", 1,
                          100, 1, kControllable),
      g_param_spec_double("zoom-x", "Zoom x",
                          "The centre of the zoom, as a fraction of the upright picture's width", 0,
                          1, 0.5, kControllable),
      g_param_spec_double("zoom-y", "Zoom y",
                          "The centre of the zoom, as a fraction of the upright picture's height",
                          0, 1, 0.5, kControllable),
      g_param_spec_enum("dither", "Dither",
                        "Dither where depth is reduced; every method but none is ordered dither",
                        GST_TYPE_VIDEO_DITHER_METHOD, GST_VIDEO_DITHER_BAYER, kLive),
      g_param_spec_uint("n-threads", "Threads",
                        "Has no effect; accepted so that videoscale's command lines parse", 0,
                        G_MAXUINT, 1, kLive),
      premultiply_property(),
      g_param_spec_boolean("add-borders", "Add borders",
                           "Keep the display aspect ratio, as border-fill says", TRUE, kLive),
      g_param_spec_uint("border-color", "Border colour", "The borders' colour, as ARGB", 0,
                        G_MAXUINT32, 0xff000000, kControllable),
      g_param_spec_enum("border-fill", "Border fill", "What takes the place of the borders", fills,
                        0, kLive),
      g_param_spec_double("border-sigma", "Border sigma",
                          "The blur of border-fill=blur, in output pixels", 0, kMaxSigma, 30,
                          kControllable),
      crop("crop-left", "Crop left", "Source pixels left out on the left; -1 fits the output caps"),
      crop("crop-right", "Crop right",
           "Source pixels left out on the right; -1 fits the output caps"),
      crop("crop-top", "Crop top", "Source pixels left out at the top; -1 fits the output caps"),
      crop("crop-bottom", "Crop bottom",
           "Source pixels left out at the bottom; -1 fits the output caps"),
      g_param_spec_enum(
          "video-direction", "Video direction",
          "A flip or quarter turn, made after cropping; auto follows the image-orientation tag",
          GST_TYPE_VIDEO_ORIENTATION_METHOD, GST_VIDEO_ORIENTATION_IDENTITY, kControllable),
      gst_param_spec_array(
          "picture-rect", "Picture rectangle",
          "Where the picture lies in the output, as <x, y, width, height>; it overhangs "
          "with border-fill=crop",
          g_param_spec_int("value", "Value", "In pixels", G_MININT, G_MAXINT, 0, kReadOnly),
          kReadOnly),
  };
}

std::unique_ptr<Settings> ScaleProperties::read(const Properties::Reader& read) {
  auto settings = std::make_unique<ScaleProperties>();
  const auto file = read.parsed<LutFile>("lut");
  settings->lut_mistake = file.mistake;
  settings->scaler = {
      .filter = {.method = read.choice<ScaleMethod>("method"),
                 .antialias = read.flag("antialias"),
                 .envelope = read.number("envelope"),
                 .sharpness = read.number("sharpness"),
                 .sharpen = read.number("sharpen")},
      .premultiply = read.flag("premultiply"),
      .dither = read.choice<GstVideoDitherMethod>("dither") != GST_VIDEO_DITHER_NONE,
      .scale_in_linear_light = read.flag("gamma-decode"),
      .lut = file.lut,
      .balance = {read.number("brightness"), read.number("contrast"), read.number("saturation"),
                  read.number("hue")}};
  settings->color = {read.choice<GammaMode>("gamma-mode"),
                     read.choice<PrimariesMode>("primaries-mode"), read.flag("tone-map"),
                     read.number("source-peak"), read.number("sdr-white")};
  settings->size_multiple = read.integer("size-multiple");
  settings->zoom =
      Zoom::around({read.number("zoom-x"), read.number("zoom-y")}, read.number("zoom"));
  settings->add_borders = read.flag("add-borders");
  settings->border_color = read.natural("border-color");
  settings->border_fill = read.choice<BorderFill>("border-fill");
  settings->border_sigma = read.number("border-sigma");
  settings->crop = {read.integer("crop-left"), read.integer("crop-right"), read.integer("crop-top"),
                    read.integer("crop-bottom")};
  settings->direction = read.choice<GstVideoOrientationMethod>("video-direction");
  return settings;
}

void ScaleProperties::check_direction() const {
  if (direction != GST_VIDEO_ORIENTATION_CUSTOM) return;
  throw Error(Failure::settings,
              "video-direction=custom has no meaning here. Choose a flip, a turn or auto.");
}

Orientation orientation_of(GstVideoOrientationMethod method) {
  switch (method) {
    case GST_VIDEO_ORIENTATION_90R:
      return {.transposed = true, .flip_x = true};
    case GST_VIDEO_ORIENTATION_180:
      return {.flip_x = true, .flip_y = true};
    case GST_VIDEO_ORIENTATION_90L:
      return {.transposed = true, .flip_y = true};
    case GST_VIDEO_ORIENTATION_HORIZ:
      return {.flip_x = true};
    case GST_VIDEO_ORIENTATION_VERT:
      return {.flip_y = true};
    case GST_VIDEO_ORIENTATION_UL_LR:
      return {.transposed = true};
    case GST_VIDEO_ORIENTATION_UR_LL:
      return {.transposed = true, .flip_x = true, .flip_y = true};
    default:
      return {};
  }
}

}  // namespace clvideo
