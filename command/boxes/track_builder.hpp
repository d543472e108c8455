// Joins the faces of each frame into tracks, none of which goes from one person to another at a
// cut.
#pragma once

#include <gst/video/video.h>

#include <map>

#include "boxes/boxes.hpp"
#include "tracking/tracker.hpp"

namespace clvideo::command {

class TrackBuilder {
 public:
  explicit TrackBuilder(Size size) : boxes_{size} {}

  // The detector's picture, in RGB, with its ROI metas. Times must rise.
  void add(const GstVideoFrame& picture);
  Boxes finish();

 private:
  // How much a part of the picture has been changing from frame to frame.
  class Unrest {
   public:
    bool is_sudden(double change, double least);

   private:
    std::optional<double> usual_;
  };
  struct Open {
    size_t track;
    Unrest unrest;
    std::vector<TimedBox> since_key;  // not written, while they lie on one even way
  };

  double change_in(const GstVideoFrame& picture, const Box& area) const;
  void follow(Track& track, const GstVideoFrame& picture);
  void extend(Open& open, const TimedBox& next);
  void close_before(Time time);

  Boxes boxes_;
  Tracker tracker_;
  std::map<int, Open> open_;  // by id
  Unrest unrest_;
  std::vector<uint8_t> last_picture_;
};

}  // namespace clvideo::command
