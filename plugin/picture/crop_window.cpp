#include "picture/crop_window.hpp"

#include <utility>

namespace clvideo {
namespace {

std::pair<Range, Range> area_and_shown(Range visible, int stored, int frame, int alignment) {
  if (visible.end <= frame) return {{0, frame}, visible};
  if (visible.size() > frame) return {{0, frame}, {}};
  const int begin = std::min(visible.begin, stored - frame) / alignment * alignment;
  // A crop of the caps' size stays that size, and so moves with the rounding.
  if (visible.size() == frame) return {{begin, begin + frame}, {0, frame}};
  return {{begin, begin + frame}, {visible.begin - begin, std::min(visible.end - begin, frame)}};
}

}  // namespace

CropWindow CropWindow::around(const Rect& visible, Size stored, Size frame, Size alignment) {
  const auto [x, shown_x] = area_and_shown(visible.x, stored.width, frame.width, alignment.width);
  const auto [y, shown_y] =
      area_and_shown(visible.y, stored.height, frame.height, alignment.height);
  return {{x, y}, {shown_x, shown_y}};
}

}  // namespace clvideo
