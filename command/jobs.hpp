// Which files are read, and where each result goes.
#pragma once

#include "options.hpp"

namespace clvideo::command {

struct Job {
  fs::path input;
  fs::path output;
  fs::path boxes;
  fs::path preview;
};

struct Jobs {
  std::vector<Job> all;
  std::vector<fs::path> not_videos;  // in the folders
};

// Throws a UsageError if an output would replace an input or another output.
Jobs list_jobs(const Options& options);

}  // namespace clvideo::command
