// Frames as float64 components. They go in and out of buffers through GStreamer's own line
// functions, so the tests share no knowledge of formats with the product.
#pragma once

#include <gst/video/video.h>

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "pipeline/holders.hpp"

namespace clvideo::test {

// "video/x-raw,format=...", with a frame rate and whatever `more` adds after a comma.
std::string raw_caps(const std::string& format, int width, int height,
                     const std::string& more = "");
GstVideoInfo info_for(const GstCaps* caps);
GstVideoInfo info_for(const std::string& caps);

struct Samples {
  Samples(int columns, int rows)
      : width(columns), height(rows), values(static_cast<size_t>(columns) * rows) {}

  double& at(int x, int y) { return values[static_cast<size_t>(y) * width + x]; }
  double at(int x, int y) const { return values[static_cast<size_t>(y) * width + x]; }
  bool operator==(const Samples&) const = default;

  int width;
  int height;
  std::vector<double> values;
};

struct Image {
  using Pattern = std::function<double(int component, int x, int y)>;

  explicit Image(const GstVideoInfo& video_info);
  Image(const std::string& caps, const Pattern& pattern);
  // Half the samples are 0 or the largest code, which is the worst case for most errors.
  static Image noise(const std::string& caps, unsigned seed = 1);
  static Image from_buffer(GstBuffer* buffer, const GstVideoInfo& info);

  std::string caps() const;
  double max_code(int component) const { return (1 << info.finfo->depth[component]) - 1; }
  // In ordinary memory, in the default layout.
  BufferPtr to_buffer() const;
  void write_to(GstBuffer* buffer) const;

  GstVideoInfo info;
  std::vector<Samples> components;  // Y, U, V or R, G, B, then alpha, in codes
  bool weighted = false;  // a reference whose colour was filtered with alpha for its weight
};

}  // namespace clvideo::test
