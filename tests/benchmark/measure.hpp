#pragma once

#include <map>
#include <string>

#include "benchmark/cases.hpp"
#include "pipeline/holders.hpp"

namespace clvideo::bench {

// By name: see the columns in report.cpp.
struct Figures : std::map<std::string, double> {
  using map::map;

  std::string memory_path;  // of clvideo's first element, once it has run at full rate
};

// Memory is the whole process's, so each call wants a process of its own.
Figures measure(const Case& what, const Contender& who, double seconds);
Figures measure_redaction(const Case& what, const Contender& who, double seconds);
Figures measure_decoding(const Case& what, const Contender& who, double seconds);
Figures measure_resident(const Case& what, const Contender& who, double seconds);
Figures measure_resident_wall(const Case& what, const Contender& who, double seconds);
Figures measure_ffmpeg(const Case& what, const Contender& who, double seconds);
// Throws if it cannot be made.
ObjectPtr<GstElement> parsed_pipeline(const std::string& description);
// Of the whole process.
double cpu_seconds();

// The frames' bytes moved with nothing done to them: over the bus from and to pinned memory or, on
// a device that shares the host's memory, by memcpy on every core.
Figures measure_copy_limit(const Case& what, double seconds);
// A plain kernel that copies the input's bytes, over frames that rotate past the device's cache.
Figures measure_device_copy(const Case& what, double seconds);

}  // namespace clvideo::bench
