// Pictures on their way into clcompositor and cloverlaycompositor.
#pragma once

#include "support/harness.hpp"
#include "support/reference.hpp"

namespace clvideo::test {

using RectanglePtr = MiniObjectPtr<GstVideoOverlayRectangle>;
// `pixels` is BGRA or AYUV.
RectanglePtr overlay_of(const Image& pixels, const Area& area,
                        GstVideoOverlayFormatFlags flags = GST_VIDEO_OVERLAY_FORMAT_FLAG_NONE);
BufferPtr with_overlays(BufferPtr buffer, const std::vector<GstVideoOverlayRectangle*>& rectangles);

// As a stream of 30 frames a second has it.
BufferPtr as_frame(BufferPtr buffer, int number);

struct Laid {
  Image image;
  Area area;
  double opacity = 1;
  bool replaces = false;
};

// A compositor named `mix` with an appsrc for each picture, from the bottom up.
class Mix {
 public:
  Mix(const std::string& element, const std::vector<Laid>& pictures,
      const std::string& output_caps);

  const Pipeline& pipeline() const { return pipeline_; }
  GstElement* element() const { return pipeline_["mix"]; }
  GstElement* source(size_t index) const {
    return pipeline_[("in" + std::to_string(index)).c_str()];
  }
  void push(size_t index, BufferPtr buffer) const;
  void end() const;
  // Of one frame of each picture. Throws, with the error, if none comes.
  Image only_frame() const;

 private:
  std::vector<Laid> pictures_;
  Pipeline pipeline_;
};

// Rounded after each picture, as a frame is.
Image exact_mix(Image below, const std::vector<Laid>& pictures,
                const std::string& method = "bilinear");

}  // namespace clvideo::test
