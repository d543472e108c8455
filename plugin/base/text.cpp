#include "base/text.hpp"

#include <array>

namespace clvideo {

std::string_view trimmed(std::string_view typed) {
  // The last two, a no-break space and a byte-order mark, come with pasted text.
  constexpr std::array<std::string_view, 6> blanks{" ", "\t", "\r", "\n", "\u00a0", "\ufeff"};
  for (size_t before = 0; before != typed.size();) {
    before = typed.size();
    for (const auto blank : blanks) {
      if (typed.starts_with(blank)) typed.remove_prefix(blank.size());
      if (typed.ends_with(blank)) typed.remove_suffix(blank.size());
    }
  }
  return typed;
}

std::string lower_case(std::string_view typed) {
  std::string result(typed);
  for (char& letter : result) letter = std::tolower(letter, std::locale::classic());
  return result;
}

std::vector<std::string_view> split(std::string_view typed, char separator) {
  std::vector<std::string_view> parts;
  while (true) {
    const size_t end = typed.find(separator);
    parts.push_back(trimmed(typed.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    typed.remove_prefix(end + 1);
  }
}

}  // namespace clvideo
