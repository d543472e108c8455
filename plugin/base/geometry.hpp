#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace clvideo {

template <typename T>
constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <typename T>
constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

struct Size {
  int width = 0;
  int height = 0;

  bool operator==(const Size&) const = default;
};

// Of a pixel, from the top left corner.
struct Position {
  int x = 0;
  int y = 0;

  bool operator==(const Position&) const = default;
};

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

// Half-open.
struct Range {
  int begin = 0;
  int end = 0;

  int size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  Range within(Range other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  // The shortest that holds both.
  Range joined(Range other) const {
    return {std::min(begin, other.begin), std::max(end, other.end)};
  }
  bool operator==(const Range&) const = default;
};

struct Rect {
  Range x;
  Range y;

  static Rect of(Size size) { return {{0, size.width}, {0, size.height}}; }
  static Rect at(Position corner, Size size) {
    return {{corner.x, corner.x + size.width}, {corner.y, corner.y + size.height}};
  }
  Position corner() const { return {x.begin, y.begin}; }
  Size size() const { return {x.size(), y.size()}; }
  int64_t area() const { return empty() ? 0 : int64_t{x.size()} * y.size(); }
  bool empty() const { return x.empty() || y.empty(); }
  // With one branch, which is well predicted where most rectangles lie apart.
  bool meets(const Rect& other) const {
    const Rect common = within(other);
    return std::min(int64_t{common.x.end} - common.x.begin,
                    int64_t{common.y.end} - common.y.begin) > 0;
  }
  bool contains(const Rect& other) const { return x.contains(other.x) && y.contains(other.y); }
  // What is left without `inner`, which it contains. Some sides may be empty.
  std::array<Rect, 4> around(const Rect& inner) const {
    return {Rect{x, {y.begin, inner.y.begin}}, Rect{x, {inner.y.end, y.end}},
            Rect{{x.begin, inner.x.begin}, inner.y}, Rect{{inner.x.end, x.end}, inner.y}};
  }
  Rect grown(int by) const { return {{x.begin - by, x.end + by}, {y.begin - by, y.end + by}}; }
  Rect transposed() const { return {y, x}; }
  Rect joined(const Rect& other) const { return {x.joined(other.x), y.joined(other.y)}; }
  Rect within(const Rect& other) const { return {x.within(other.x), y.within(other.y)}; }
  bool operator==(const Rect&) const = default;
};

// A rectangle that need not lie on pixels or in the frame.
struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  static Box of(const Rect& area) {
    return {1.0 * area.x.begin, 1.0 * area.y.begin, 1.0 * area.x.size(), 1.0 * area.y.size()};
  }
  // From any two opposite corners.
  static Box between(Point a, Point b) {
    return {std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
  }
  double right() const { return x + width; }
  double bottom() const { return y + height; }
  Point centre() const { return {x + width / 2, y + height / 2}; }
  bool empty() const { return width <= 0 || height <= 0; }
  double area() const { return empty() ? 0 : width * height; }
  double shorter_side() const { return std::min(width, height); }
  Box grown(double across, double down) const {
    return {x - across, y - down, width + 2 * across, height + 2 * down};
  }
  Box joined(const Box& other) const {
    return between({std::min(x, other.x), std::min(y, other.y)},
                   {std::max(right(), other.right()), std::max(bottom(), other.bottom())});
  }
  Box within(const Box& other) const {
    const Point corner{std::max(x, other.x), std::max(y, other.y)};
    return {corner.x, corner.y, std::max(0.0, std::min(right(), other.right()) - corner.x),
            std::max(0.0, std::min(bottom(), other.bottom()) - corner.y)};
  }
  // Outward, so that a box that is to be covered never shrinks.
  Rect pixels() const {
    if (empty()) return {};
    const auto whole = [](double edge) { return static_cast<int>(std::clamp(edge, -1e9, 1e9)); };
    return {{whole(std::floor(x + 1e-6)), whole(std::ceil(right() - 1e-6))},
            {whole(std::floor(y + 1e-6)), whole(std::ceil(bottom() - 1e-6))}};
  }
  Box moved(double right, double down) const { return {x + right, y + down, width, height}; }
  bool operator==(const Box&) const = default;
};

// Takes (x, y) to (xx * x + xy * y + x0, yx * x + yy * y + y0).
struct Affine {
  double xx = 1;
  double xy = 0;
  double x0 = 0;
  double yx = 0;
  double yy = 1;
  double y0 = 0;

  static Affine from_unit_to(const Box& box) { return {box.width, 0, box.x, 0, box.height, box.y}; }
  static Affine shift(double right, double down) { return {.x0 = right, .y0 = down}; }
  Point operator()(Point p) const { return {xx * p.x + xy * p.y + x0, yx * p.x + yy * p.y + y0}; }
  // For one that turns by quarters, if at all.
  Box operator()(const Box& box) const {
    return Box::between((*this)(Point{box.x, box.y}), (*this)(Point{box.right(), box.bottom()}));
  }
  Affine linear_part() const { return {xx, xy, 0, yx, yy, 0}; }
  double determinant() const { return xx * yy - xy * yx; }
  Affine inverse() const {
    const double scale = 1 / determinant();
    return Affine{yy * scale, -xy * scale, 0, -yx * scale, xx * scale, 0}.after(shift(-x0, -y0));
  }
  Affine after(const Affine& first) const {
    const Point origin = (*this)(Point{first.x0, first.y0});
    return {xx * first.xx + xy * first.yx, xx * first.xy + xy * first.yy, origin.x,
            yx * first.xx + yy * first.yx, yx * first.xy + yy * first.yy, origin.y};
  }
  bool operator==(const Affine&) const = default;
};

}  // namespace clvideo
