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
    // Keeps sums of these finite.
    const double value = std::clamp(length.value, -1e15, 1e15);
    return length.percent ? value * extent / 100 : value;
  };
  return {pixels(lengths[0], frame.width), pixels(lengths[1], frame.height),
          pixels(lengths[2], frame.width), pixels(lengths[3], frame.height)};
}

std::vector<Zone> parse_zones(std::string_view typed) {
  std::vector<Zone> zones;
  for (const std::string_view part : split(typed, ';')) {
    if (!part.empty()) zones.push_back(parse_zone(part));
  }
  return zones;
}

}  // namespace clvideo
