#include "elements/clblur/roi_types.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "pipeline/holders.hpp"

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

// One holds the other, as "faces" does "face", or they differ by one letter or one swap. Short
// words, such as "car" and "cat", do that by chance.
bool are_alike(std::string_view a, std::string_view b) {
  if (a.size() > b.size()) std::swap(a, b);
  if (a.size() >= 3 && b.find(a) != std::string_view::npos) return true;
  if (b.size() < 4 || b.size() > a.size() + 1) return false;
  for (; !a.empty() && a.front() == b.front(); b.remove_prefix(1)) a.remove_prefix(1);
  for (; !a.empty() && a.back() == b.back(); b.remove_suffix(1)) a.remove_suffix(1);
  return b.size() == 1 || (a.size() == 2 && b.size() == 2 && a[0] == b[1] && a[1] == b[0]);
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

std::optional<std::string> RoiTypes::near_miss(const char* type) const {
  const std::string name = unwrapped(folded(type != nullptr ? type : ""));
  const auto found =
      std::ranges::find_if(wanted_, [&](const std::string& each) { return are_alike(each, name); });
  return found != wanted_.end() ? std::optional(*found) : std::nullopt;
}

}  // namespace clvideo
