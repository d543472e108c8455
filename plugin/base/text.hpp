#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace clvideo {

// Joins the printed parts, the same in every locale.
template <typename... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

std::string_view trimmed(std::string_view typed);
std::string lower_case(std::string_view typed);
// The trimmed parts between separators, empty ones included.
std::vector<std::string_view> split(std::string_view typed, char separator);

}  // namespace clvideo
