// The command line.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <vector>

#include "media/video_encoder.hpp"

namespace clvideo::command {

namespace fs = std::filesystem;

struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

enum class Verb { convert, redact, detect };

// Paths and texts that were not given are empty.
struct Options {
  Verb verb = Verb::convert;
  std::vector<fs::path> inputs;
  fs::path output;
  bool force = false;
  bool json = false;
  bool quiet = false;
  std::string device;
  Quality quality;

  Size size;                // a side that is 0 follows the picture
  std::string border_fill;  // clscale's
  std::optional<double> blur;
  fs::path lut;
  std::optional<Time> at;

  fs::path model;
  fs::path boxes;
  std::string zones;
  std::string method;
  std::optional<uint32_t> color;
  bool no_sound = false;
  bool allow_empty = false;
  fs::path preview;

  bool finds_faces() const { return !model.empty() || (boxes.empty() && zones.empty()); }
};

// After --help it exits.
Options parse_options(std::vector<std::string> words);

}  // namespace clvideo::command
