#include "boxes/boxes.hpp"

#include <algorithm>

namespace clvideo::command {

Box box_between(const TimedBox& from, const TimedBox& to, Time time) {
  const double share = seconds_of(time - from.time) / seconds_of(to.time - from.time);
  return {std::lerp(from.box.x, to.box.x, share), std::lerp(from.box.y, to.box.y, share),
          std::lerp(from.box.width, to.box.width, share),
          std::lerp(from.box.height, to.box.height, share)};
}

Box BoxTrack::at(Time time) const {
  const auto after = std::ranges::upper_bound(boxes, time, {}, &TimedBox::time);
  if (after == boxes.begin()) return after->box;
  return after == boxes.end() ? boxes.back().box : box_between(*(after - 1), *after, time);
}

void TrackPlayer::play(Time time, Time duration, const Visit& visit) {
  // People and programs round their times.
  constexpr Time rounding = std::chrono::milliseconds(1);
  const double across = 1.0 * size_.width / boxes_.size.width;
  const double down = 1.0 * size_.height / boxes_.size.height;
  for (const BoxTrack& track : boxes_.tracks) {
    if (track.boxes.front().time > time + std::max(duration - rounding, rounding) ||
        track.boxes.back().time < std::min(last_ + rounding, time - rounding))
      continue;
    const Box box = track.at(time);
    visit(track, Box{box.x * across, box.y * down, box.width * across, box.height * down}.pixels());
  }
  last_ = time;
}

}  // namespace clvideo::command
