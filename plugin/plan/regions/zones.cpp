#include "plan/regions/zones.hpp"

#include <charconv>
#include <cmath>
#include <optional>

#include "plan/error.hpp"
#include "plan/text.hpp"

namespace clvideo {
namespace {

std::optional<Length> parse_length(std::string_view typed) {
  Length length{.percent = typed.ends_with('%')};
  if (length.percent) typed = trimmed(typed.substr(0, typed.size() - 1));
  if (typed.starts_with('+') && !typed.starts_with("+-")) typed.remove_prefix(1);
  const char* end = typed.data() + typed.size();
  const auto [stop, error] = std::from_chars(typed.data(), end, length.value);
  if (error != std::errc{} || stop != end || !std::isfinite(length.value)) return std::nullopt;
  return length;
}

Zone parse_zone(std::string_view typed) {
  const auto fail = [&](const std::string& reason) {
    return Error(Failure::settings,
                 text("The zone \"", typed, "\" in regions is malformed: ", reason,
                      ". Write x,y,w,h;x,y,w,h in pixels or with %, with a point for decimals."));
  };
  const std::vector<std::string_view> parts = split(typed, ',');
  Zone zone;
  if (parts.size() != zone.lengths.size())
    throw fail(text("it has ", parts.size(), " parts, not 4"));
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<Length> length = parse_length(parts[i]);
    if (!length) throw fail(text('"', parts[i], "\" is not a number"));
    if (i >= 2 && length->value <= 0) throw fail("its width and height must be above 0");
    zone.lengths.at(i) = *length;
  }
  return zone;
}

}  // namespace

Box Zone::in(Size frame) const {
  const auto pixels = [](Length length, int extent) {
    return length.percent ? 1.0L * length.value * extent / 100 : length.value;
  };
  // Edges are limited, and not sizes, or a zone that starts far away would fall short of the frame.
  const auto begin_and_size = [&](Length begin, Length size, int extent) {
    const auto finite = [](long double edge) { return std::clamp(edge, -1e300L, 1e300L); };
    const long double first = finite(pixels(begin, extent));
    const long double last = finite(pixels(begin, extent) + pixels(size, extent));
    return std::pair<double, double>(first, last - first);
  };
  const auto [x, width] = begin_and_size(lengths[0], lengths[2], frame.width);
  const auto [y, height] = begin_and_size(lengths[1], lengths[3], frame.height);
  return {x, y, width, height};
}

std::vector<Zone> parse_zones(std::string_view typed) {
  std::vector<Zone> zones;
  for (const std::string_view part : split(typed, ';')) {
    if (!part.empty()) zones.push_back(parse_zone(part));
  }
  return zones;
}

}  // namespace clvideo
