#pragma once

#include <optional>
#include <span>
#include <vector>

#include "shapes/zones.hpp"

namespace clvideo {

// Lays zones out on frames. Where their author may have meant another place, that is given too.
class ZoneLayout {
 public:
  // `turn` makes the frame upright. Without `in_every_reading`, a zone lies only where it says.
  std::vector<Shape> shapes(std::span<const Zone> zones, Size frame, Orientation turn,
                            bool in_every_reading);

 private:
  struct Placed {
    std::vector<Length> lengths;
    Size first_frame;
  };

  std::vector<Placed> placed_;
};

}  // namespace clvideo
