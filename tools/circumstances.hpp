// What a maintainer needs to know about a machine and its driver to follow a bug report.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "survey.hpp"

namespace clvideo::info {

// Names and values.
using Circumstances = std::vector<std::pair<std::string, std::string>>;

Circumstances circumstances_of(const Survey& survey);

}  // namespace clvideo::info
