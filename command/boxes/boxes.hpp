// What a boxes file says: where things are, and when.
#pragma once

#include <optional>
#include <vector>

#include "base/geometry.hpp"
#include "media/av.hpp"

namespace clvideo::command {

struct TimedBox {
  Time time;
  Box box;
  std::optional<double> confidence;
};

// On the even way from one to the other.
Box box_between(const TimedBox& from, const TimedBox& to, Time time);

struct BoxTrack {
  int64_t id = 0;
  std::string type = "face";
  bool keep = false;
  std::vector<TimedBox> boxes;  // never empty, and their times rise

  // Before and after the track, its first or last box.
  Box at(Time time) const;
};

struct Boxes {
  Size size;
  std::vector<BoxTrack> tracks;
};

// Says which tracks each frame shows. One that lies wholly between two frames goes to both.
class TrackPlayer {
 public:
  using Visit = std::function<void(const BoxTrack&, const Rect&)>;

  // The frames are of `size`.
  TrackPlayer(const Boxes& boxes, Size size) : boxes_(boxes), size_(size) {}

  // Frames come in order.
  void play(Time time, Time duration, const Visit& visit);

 private:
  const Boxes& boxes_;
  Size size_;
  Time last_ = -std::chrono::hours(1);
};

}  // namespace clvideo::command
