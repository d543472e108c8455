#include "support/reference_fields.hpp"

#include <cmath>
#include <optional>

namespace clvideo::test {
namespace {

// One missing sample, and what lies round it in space and time.
struct Hole {
  std::array<const Samples*, 5> planes;  // from two fields before to two after
  int x;
  int y;

  // Rows past an end give way to the nearest of their parity.
  double at(int time, int down, int across = 0) const {
    const Samples& plane = *planes.at(time + 2);
    int row = y + down;
    while (row < 0) row += 2;
    while (row >= plane.height) row -= 2;
    return plane.at(x + across, std::max(row, 0));
  }
  double pair(int rows) const { return at(0, -rows) + at(0, rows); }
  double over_time(int down) const { return at(-1, down) + at(1, down); }

  double cubic() const { return std::floor((5077 * pair(1) - 981 * pair(3)) / 8192); }

  double along_edges() const {
    const auto score = [&](int slope) {
      double sum = 0;
      for (const int i : {-1, 0, 1}) sum += std::abs(at(0, -1, i + slope) - at(0, 1, i - slope));
      return sum;
    };
    int best = 0;
    if (x >= 3 && x < planes[2]->width - 3) {
      double least = score(0) - 1;
      for (const int side : {-1, 1}) {
        for (int slope = side; std::abs(slope) <= 2 && score(slope) < least; slope += side)
          least = score(best = slope);
      }
    }
    return std::floor((at(0, -1, best) + at(0, 1, -best)) / 2);
  }

  double adaptive(bool is_bwdif) const {
    const double mean = std::floor(over_time(0) / 2);
    const double change = std::abs(at(-1, 0) - at(1, 0));
    double room = std::floor(change / 2);
    for (const int time : {-2, 2})
      room = std::max(
          room,
          std::floor((std::abs(at(time, -1) - at(0, -1)) + std::abs(at(time, 1) - at(0, 1))) / 2));
    if (is_bwdif && room == 0) return mean;
    const std::array near{mean - at(0, -1), mean - at(0, 1)};
    const std::array far{std::floor(over_time(-2) / 2) - at(0, -1),
                         std::floor(over_time(2) / 2) - at(0, 1)};
    if (y >= 2 && y + 2 < planes[2]->height)
      room = std::max({room, std::min({near[0], near[1], std::ranges::max(far)}),
                       -std::max({near[0], near[1], std::ranges::min(far)})});
    double guess = is_bwdif ? cubic() : along_edges();
    if (is_bwdif && std::abs(at(0, -1) - at(0, 1)) > change) {
      const double high = 5570 * over_time(0) - 3801 * (over_time(-2) + over_time(2)) +
                          1016 * (over_time(-4) + over_time(4));
      guess = std::floor((std::floor(high / 4) + 4309 * pair(1) - 213 * pair(3)) / 8192);
    }
    return std::clamp(guess, mean - room, mean + room);
  }
};

}  // namespace

Image exact_deinterlace(std::span<const ShownField> fields, int index, const std::string& method,
                        const GstVideoInfo& output) {
  const ShownField& own = fields[index];
  const auto neighbour = [&](int time) -> const Image* {
    const int other = index + time;
    const bool fits = other >= 0 && other < std::ssize(fields) &&
                      (fields[other].parity + own.parity + time) % 2 == 0;
    return fits ? fields[other].frame : nullptr;
  };
  const auto either = [](const Image* first, const Image* second) {
    return first != nullptr ? first : second;
  };
  const Image* nearest = either(neighbour(-1), neighbour(1));
  const std::array frames{either(neighbour(-2), own.frame), either(nearest, own.frame), own.frame,
                          either(neighbour(1), either(nearest, own.frame)),
                          either(neighbour(2), own.frame)};
  Image result(output);
  for (size_t c = 0; c < result.components.size(); ++c) {
    Hole hole{};
    std::ranges::transform(frames, hole.planes.begin(),
                           [&](const Image* frame) { return &frame->components[c]; });
    Samples& plane = result.components[c] = own.frame->components[c];
    for (hole.y = 1 - own.parity; hole.y < plane.height; hole.y += 2) {
      for (hole.x = 0; hole.x < plane.width; ++hole.x) {
        double value = std::ceil(hole.pair(1) / 2);
        if (method == "yadif" && nearest != nullptr) value = hole.adaptive(false);
        if (method == "bwdif")
          value = neighbour(-1) != nullptr && neighbour(1) != nullptr ? hole.adaptive(true)
                                                                      : hole.cubic();
        plane.at(hole.x, hole.y) = std::clamp(value, 0.0, result.max_code(static_cast<int>(c)));
      }
    }
  }
  return result;
}

}  // namespace clvideo::test
