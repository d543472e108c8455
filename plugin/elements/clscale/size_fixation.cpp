#include "elements/clscale/size_fixation.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "pipeline/holders.hpp"

namespace clvideo {
namespace {

Ratio reduced(int64_t numerator, int64_t denominator) {
  const int64_t common = std::gcd(numerator, denominator);
  return {numerator / common, denominator / common};
}

// What the caps allow, nearest to a wish.
class Allowed {
 public:
  explicit Allowed(const GstStructure* fields) : fields_(fields) {}

  bool is_fixed(const char* name) const {
    const GValue* value = gst_structure_get_value(fields_, name);
    return value != nullptr && gst_value_is_fixed(value) != FALSE;
  }

  int side(const char* name, double wish) const {
    const StructurePtr copy(gst_structure_copy(fields_));
    int nearest = static_cast<int>(std::clamp<double>(std::round(wish), 1, G_MAXINT));
    gst_structure_fixate_field_nearest_int(copy.get(), name, nearest);
    gst_structure_get_int(copy.get(), name, &nearest);
    return nearest;
  }

  // The multiple nearest to `ideal`, or its neighbour, if either is allowed.
  std::optional<int> multiple(const char* name, double ideal, int of) const {
    const double nearest = std::max(1.0, std::round(ideal / of)) * of;
    for (const double wish : {nearest, nearest + (nearest > ideal ? -of : of)}) {
      if (side(name, wish) == wish) return static_cast<int>(wish);
    }
    return std::nullopt;
  }

  Ratio pixel_aspect(Ratio wish) const {
    while (std::max(wish.numerator, wish.denominator) > G_MAXINT) {
      wish = {std::max<int64_t>(1, wish.numerator / 2), std::max<int64_t>(1, wish.denominator / 2)};
    }
    if (gst_structure_has_field(fields_, kPixelAspect) == FALSE) return wish;
    const StructurePtr copy(gst_structure_copy(fields_));
    int numerator = static_cast<int>(wish.numerator);
    int denominator = static_cast<int>(wish.denominator);

    gst_structure_fixate_field_nearest_fraction(copy.get(), kPixelAspect, numerator, denominator);
    gst_structure_get_fraction(copy.get(), kPixelAspect, &numerator, &denominator);
    return {std::max(numerator, 1), denominator};
  }

 private:
  const GstStructure* fields_;
};

FrameGeometry best_geometry(const FrameGeometry& from, const Allowed& allowed) {
  const Ratio display = from.display_aspect();
  const Size kept{allowed.side("width", from.size.width), allowed.side("height", from.size.height)};
  const Ratio exact = reduced(display.numerator * kept.height, display.denominator * kept.width);
  const Ratio pixel = allowed.pixel_aspect(exact);
  if (pixel == exact) return {kept, pixel};

  // In this order, so that a half rounds the same way on every machine.
  const auto scaled = [](int side, Ratio by, Ratio over) {
    return static_cast<double>(static_cast<long double>(side) * by.numerator * over.denominator /
                               (static_cast<long double>(by.denominator) * over.numerator));
  };
  const double width = scaled(kept.height, display, pixel);
  const double height = scaled(kept.width, display.inverse(), pixel.inverse());
  const Size new_width{allowed.side("width", width), kept.height};
  const Size new_height{kept.width, allowed.side("height", height)};
  const double width_miss = std::abs(new_width.width - std::round(width));
  const double height_miss = std::abs(new_height.height - std::round(height));
  if (width_miss == 0 || allowed.is_fixed("height")) return {new_width, pixel};
  if (height_miss == 0 || allowed.is_fixed("width")) return {new_height, pixel};
  // Nothing keeps the shape. These last resorts are videoscale's, so pipelines keep their sizes.
  if (!allowed.is_fixed(kPixelAspect)) return {kept, pixel};
  return {height_miss * kept.width < width_miss * kept.height ? new_height : new_width, pixel};
}

}  // namespace

FrameGeometry FrameGeometry::of(const GstStructure* fixed) {
  FrameGeometry geometry{{1, 1}};
  gst_structure_get_int(fixed, "width", &geometry.size.width);
  gst_structure_get_int(fixed, "height", &geometry.size.height);
  int numerator = 1;
  int denominator = 1;
  gst_structure_get_fraction(fixed, kPixelAspect, &numerator, &denominator);
  if (numerator > 0) geometry.pixel_aspect = {numerator, denominator};
  return geometry;
}

Ratio FrameGeometry::display_aspect() const {
  return reduced(size.width * pixel_aspect.numerator, size.height * pixel_aspect.denominator);
}

Size nearest_allowed(const GstStructure* fields, Size wish) {
  const Allowed allowed(fields);
  return {allowed.side("width", wish.width), allowed.side("height", wish.height)};
}

FixedSize fixate_size(const FrameGeometry& from, GstStructure* to, const SizeRules& rules) {
  const auto fix_pixel_aspect = [&](Ratio pixel) {
    gst_structure_set(to, kPixelAspect, GST_TYPE_FRACTION, static_cast<int>(pixel.numerator),
                      static_cast<int>(pixel.denominator), nullptr);
  };
  const bool names_pixel_aspect = gst_structure_has_field(to, kPixelAspect) != FALSE;
  const Allowed allowed(to);
  if (!names_pixel_aspect && !rules.adds_pixel_aspect) fix_pixel_aspect({});
  if (rules.keeps_pixel_aspect) fix_pixel_aspect(allowed.pixel_aspect(from.pixel_aspect));
  const auto [exact, pixel] = best_geometry(from, allowed);

  // A side that was worked out from the other lies between two whole numbers.
  const double aspect = from.display_aspect().value() / pixel.value();
  const auto rounded = [&](const char* name, int side, double worked_out, int multiple) {
    const double ideal = std::abs(worked_out - side) <= 0.5 ? worked_out : side;
    if (multiple == 1 || allowed.is_fixed(name)) return side;
    return allowed.multiple(name, ideal, multiple).value_or(side);
  };
  const Size size{rounded("width", exact.width, exact.height * aspect, rules.multiple.width),
                  rounded("height", exact.height, exact.width / aspect, rules.multiple.height)};
  gst_structure_set(to, "width", G_TYPE_INT, size.width, "height", G_TYPE_INT, size.height,
                    nullptr);
  fix_pixel_aspect(pixel);
  if (pixel == Ratio{} && !names_pixel_aspect && rules.adds_pixel_aspect)
    gst_structure_remove_field(to, kPixelAspect);
  return {size, exact};
}

}  // namespace clvideo
