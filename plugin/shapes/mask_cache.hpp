#pragma once

#include <map>

#include "shapes/shape.hpp"

namespace clvideo {

// Makes the masks that kernels read, and keeps them while one plan after another asks for the same.
class MaskCache {
 public:
  struct Request {
    Shape shape;  // with a polygon or a mask
    double margin = 0;
    double feather = 0;
    bool hardens = false;
    Rect bounds;  // all that the result can cover of the frame

    bool operator==(const Request&) const = default;
  };

  void begin_plan();
  // Upright, swept, grown and feathered. It may be null.
  PlacedMask get(const Request& request);

 private:
  using Entries = std::multimap<std::pair<int, int>, std::pair<Request, PlacedMask>>;

  Entries current_;
  Entries last_;
};

}  // namespace clvideo
