// The YuNet face detector, on OpenCV's DNN module.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/geometry.hpp"

namespace clvideo {

struct RgbPicture {
  const uint8_t* pixels;
  Size size;
  int stride;
};

struct Face {
  Box box;
  double score;
};

class YuNet {
 public:
  // Throws if the file is no such model.
  explicit YuNet(const std::string& path);
  ~YuNet();
  YuNet(const YuNet&) = delete;
  YuNet& operator=(const YuNet&) = delete;

  // Surest first.
  std::vector<Face> faces_in(const RgbPicture& picture, double least_score);

 private:
  class Scale;

  std::vector<Scale> scales_;
};

}  // namespace clvideo
