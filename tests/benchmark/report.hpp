#pragma once

#include <iosfwd>
#include <span>

#include "benchmark/measure.hpp"

namespace clvideo::bench {

constexpr const char* kCopyLimit = "copy-only";

struct Result {
  std::string case_name;
  std::string contender;
  Figures figures;
};

// Markdown, a row at a time, because a whole run takes minutes.
void print_table_head(std::ostream& out);
void print_row(std::ostream& out, const Result& result);

void write_json(std::ostream& out, const std::string& device, std::span<const Result> results);
// Frames a second as bars, for the cases that have peers.
void write_chart(std::ostream& out, const std::string& device, std::span<const Result> results);

}  // namespace clvideo::bench
