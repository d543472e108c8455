// The findings in words, for people and for programs.
#pragma once

#include <string>

#include "circumstances.hpp"
#include "plugin_search.hpp"
#include "self_test/self_test.hpp"
#include "survey.hpp"

namespace clvideo::info {

struct Report {
  Survey survey;
  PluginFinding plugin;
  // Only with --self-test.
  std::optional<SelfTest> self_test;
  Circumstances circumstances;
};

std::string as_text(const Report& report);
std::string as_json(const Report& report);

}  // namespace clvideo::info
