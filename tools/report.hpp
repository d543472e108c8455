// A survey in words, for people and for programs.
#pragma once

#include <string>

#include "survey.hpp"

namespace clvideo::info {

std::string as_text(const Survey& survey);
std::string as_json(const Survey& survey);

}  // namespace clvideo::info
