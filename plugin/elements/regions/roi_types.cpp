#include "elements/regions/roi_types.hpp"

#include <algorithm>
#include <array>

#include "memory/holders.hpp"
#include "plan/text.hpp"

namespace clvideo {
namespace {

// Normalising also makes full-width commas plain ones.
std::string folded(const char* typed) {
  const StringPtr valid(g_utf8_make_valid(typed, -1));
  const StringPtr plain(g_utf8_normalize(valid.get(), -1, G_NORMALIZE_ALL));
  return StringPtr(g_utf8_casefold(plain.get(), -1)).get();
}

bool is_wrapping(gunichar letter) {
  constexpr std::array kinds{G_UNICODE_OPEN_PUNCTUATION, G_UNICODE_CLOSE_PUNCTUATION,
                             G_UNICODE_INITIAL_PUNCTUATION, G_UNICODE_FINAL_PUNCTUATION,
                             G_UNICODE_FORMAT};
  return g_unichar_isspace(letter) != FALSE ||
         std::ranges::count(kinds, g_unichar_type(letter)) > 0 ||
         std::u32string_view(U"\"'`<>").find(letter) != std::u32string_view::npos;
}

std::string unwrapped(std::string_view item) {
  const char* begin = item.data();
  const char* end = begin + item.size();
  while (begin < end && is_wrapping(g_utf8_get_char(begin))) begin = g_utf8_next_char(begin);
  while (begin < end && is_wrapping(g_utf8_get_char(g_utf8_prev_char(end))))
    end = g_utf8_prev_char(end);
  return {begin, end};
}

}  // namespace

RoiTypes::RoiTypes(std::string typed) : typed_(std::move(typed)) {
  std::string list = folded(typed_.c_str());
  for (const char separator : {';', '|', '\n', '\r'}) std::ranges::replace(list, separator, ',');
  for (const std::string_view item : split(list, ',')) {
    if (std::string type = unwrapped(item); !type.empty()) wanted_.push_back(std::move(type));
  }
}

bool RoiTypes::selects(const char* type) const {
  const std::string name = unwrapped(folded(type != nullptr ? type : ""));
  return std::ranges::any_of(wanted_,
                             [&](const std::string& each) { return each == "*" || each == name; });
}

}  // namespace clvideo
