#include "shapes/zones.hpp"

#include <charconv>
#include <cmath>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clvideo {
namespace {

constexpr std::string_view kPolygon = "polygon";
constexpr size_t kMostCorners = 256;
// Past this, rounding would move a polygon's sides within the frame.
constexpr double kFarthestCorner = 1e9;

std::optional<Length> parse_length(std::string_view typed) {
  Length length{.percent = typed.ends_with('%')};
  if (length.percent) typed = trimmed(typed.substr(0, typed.size() - 1));
  if (typed.starts_with('+') && !typed.starts_with("+-")) typed.remove_prefix(1);
  const char* end = std::to_address(typed.end());
  const auto [stop, error] = std::from_chars(std::to_address(typed.begin()), end, length.value);
  if (error != std::errc{} || stop != end || !std::isfinite(length.value)) return std::nullopt;
  return length;
}

// Such a zone is a speck in the frame's corner.
bool looks_like_fractions(std::span<const Length> lengths) {
  const auto all = [&](auto test) { return std::ranges::all_of(lengths, test); };
  const bool are_whole = all([](Length each) { return each.value == std::round(each.value); });
  const bool are_pixels = all([](Length each) { return !each.percent; });
  const bool are_percent = all([](Length each) { return each.percent || each.value == 0; });
  // A box that overhangs the frame has fractions a little outside 0 to 1.
  if (!all([](Length each) { return each.value > -0.5 && each.value < 1.5; })) return false;
  if (!are_whole) return are_pixels || are_percent;
  return are_pixels && (lengths.size() > 4 || (lengths[0].value == 0 && lengths[1].value == 0));
}

std::string in_percent(std::span<const Length> fractions) {
  std::string shown;
  for (const Length& each : fractions)
    shown += text(shown.empty() ? "" : ",", 100 * each.value, '%');
  return shown;
}

// What follows "polygon:".
std::optional<std::string_view> corners_in(std::string_view typed) {
  const size_t colon = typed.find(':');
  if (colon == std::string_view::npos || lower_case(trimmed(typed.substr(0, colon))) != kPolygon)
    return std::nullopt;
  return typed.substr(colon + 1);
}

Zone parse_zone(std::string_view typed) {
  const auto malformed = [&](const std::string& reason) {
    return Error(Failure::settings,
                 text("The zone \"", typed, "\" in regions is malformed: ", reason, '.'));
  };
  const auto fail = [&](const std::string& reason) {
    return malformed(reason +
                     ". Write x,y,w,h or polygon:x,y,x,y,x,y in pixels or with %, with a point for "
                     "decimals and ; between zones");
  };
  const std::optional<std::string_view> corners = corners_in(typed);
  const std::vector<std::string_view> parts = split(corners.value_or(typed), ',');
  if (!corners && parts.size() != 4) throw fail(text("it has ", parts.size(), " parts, not 4"));
  if (corners && (parts.size() % 2 != 0 || parts.size() < 6 || parts.size() > 2 * kMostCorners)) {
    throw fail(text("it has ", parts.size(), " parts, not an x and a y for each of 3 to ",
                    kMostCorners, " points"));
  }
  Zone zone{std::string(typed)};
  for (const std::string_view part : parts) {
    const std::optional<Length> length = parse_length(part);
    if (!length) throw fail(text('"', part, "\" is not a number"));
    if (corners && std::abs(length->value) > kFarthestCorner)
      throw fail(text(part, " is too far from the frame"));
    if (!corners && zone.lengths.size() >= 2 && length->value <= 0)
      throw fail("its width and height must be above 0");
    zone.lengths.push_back(*length);
  }
  if (looks_like_fractions(zone.lengths)) {
    throw malformed(
        text("it would cover only a speck in the corner. For fractions of the frame, write ",
             corners ? "polygon:" : "", in_percent(zone.lengths)));
  }
  return zone;
}

long double in_pixels(Length length, int extent) {
  return length.percent ? 1.0L * length.value * extent / 100 : length.value;
}

}  // namespace

bool Zone::counts_pixels() const {
  return std::ranges::any_of(lengths, [](Length each) { return !each.percent && each.value != 0; });
}

Shape Zone::in(Size frame) const {
  if (is_polygon()) {
    std::vector<Point> corners;
    for (size_t i = 0; i < lengths.size(); i += 2) {
      corners.push_back({static_cast<double>(in_pixels(lengths[i], frame.width)),
                         static_cast<double>(in_pixels(lengths[i + 1], frame.height))});
    }
    return Shape::of(std::move(corners));
  }
  // Edges are limited, and not sizes, or a zone that starts far away would fall short of the frame.
  const auto begin_and_size = [&](Length begin, Length size, int extent) {
    const auto finite = [](long double edge) { return std::clamp(edge, -1e300L, 1e300L); };
    const long double first = finite(in_pixels(begin, extent));
    const long double last = finite(in_pixels(begin, extent) + in_pixels(size, extent));
    return std::pair<double, double>(first, last - first);
  };
  const auto [x, width] = begin_and_size(lengths[0], lengths[2], frame.width);
  const auto [y, height] = begin_and_size(lengths[1], lengths[3], frame.height);
  return {{x, y, width, height}};
}

std::optional<std::vector<Zone>> parse_zones(std::string_view typed) {
  std::vector<Zone> zones;
  bool is_blank = true;
  for (const std::string_view part : split(typed, ';')) {
    if (part.empty()) continue;
    is_blank = false;
    if (lower_case(part) != "none") zones.push_back(parse_zone(part));
  }
  if (is_blank) return std::nullopt;
  return zones;
}

}  // namespace clvideo
