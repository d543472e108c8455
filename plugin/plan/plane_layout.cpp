#include "plan/plane_layout.hpp"

#include <cstring>
#include <thread>

namespace clvideo {

FrameLayout FrameLayout::compact(std::span<const PlaneShape> shapes) {
  FrameLayout layout;
  for (const PlaneShape& shape : shapes) {
    const size_t stride = round_up<size_t>(shape.row_bytes(), 16);
    layout.planes.push_back({shape, layout.size, static_cast<ptrdiff_t>(stride)});
    layout.size += stride * shape.rows;
  }
  return layout;
}

void copy_plane(const std::byte* from, const PlaneLayout& from_layout, std::byte* to,
                const PlaneLayout& to_layout) {
  // One core copies at a tenth of the bus's speed. Less than this does not repay a thread's start.
  constexpr size_t bytes_per_thread = size_t{1} << 20;
  static const size_t most_threads = std::clamp(std::thread::hardware_concurrency() / 2, 1U, 8U);
  const PlaneShape& shape = from_layout.shape;
  const auto parts = static_cast<ptrdiff_t>(
      std::clamp<size_t>(shape.row_bytes() * shape.rows / bytes_per_thread, 1, most_threads));
  const auto copy_part = [&](ptrdiff_t part) {
    for (ptrdiff_t row = shape.rows * part / parts; row < shape.rows * (part + 1) / parts; ++row) {
      std::memcpy(to + to_layout.offset + row * to_layout.stride,
                  from + from_layout.offset + row * from_layout.stride, shape.row_bytes());
    }
  };
  std::vector<std::jthread> helpers;
  for (ptrdiff_t part = 1; part < parts; ++part) helpers.emplace_back(copy_part, part);
  copy_part(0);
}

}  // namespace clvideo
