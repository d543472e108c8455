// A LUT as a file's text, and as the reference applies it.
#pragma once

#include <functional>
#include <string>

#include "support/reference_light.hpp"

namespace clvideo::test {

// Far from straight between its points, and with no symmetry among the channels.
Rgb wavy_grade(const Rgb& color);

struct Cube {
  int points = 5;
  bool is_3d = true;
  double least = 0;
  double most = 1;

  std::string entries() const;
  std::string text() const;
  Rgb operator()(Rgb color) const;
};

// A file that goes when this does.
class ScratchFile {
 public:
  explicit ScratchFile(const std::string& contents);
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  const std::string& path() const { return path_; }
  void write(const std::string& contents) const;

 private:
  std::string path_;
};

}  // namespace clvideo::test
