#include "compute/host_copy.hpp"

#include <cstring>

#include "compute/workers.hpp"

namespace clvideo {
namespace {

// One core copies at an eighth of the bus's speed. Less than this does not repay waking another.
constexpr size_t kBytesPerThread = size_t{1} << 20;
constexpr size_t kMostThreads = 8;
constexpr int kPartsPerThread = 4;

void copy_rows(const PlaneCopy& plane, Range rows) {
  const auto& [from, from_layout, to, to_layout] = plane;
  const auto row_bytes = static_cast<ptrdiff_t>(from_layout.shape.row_bytes());
  const bool is_one_run = from_layout.stride == row_bytes && to_layout.stride == row_bytes;
  const ptrdiff_t rows_at_once = is_one_run ? rows.size() : 1;
  for (ptrdiff_t row = rows.begin; row < rows.end; row += rows_at_once) {
    std::memcpy(to + to_layout.offset + row * to_layout.stride,
                from + from_layout.offset + row * from_layout.stride, rows_at_once * row_bytes);
  }
}

}  // namespace

void copy_planes(std::span<const PlaneCopy> planes) {
  size_t bytes = 0;
  for (const PlaneCopy& plane : planes)
    bytes += plane.from_layout.shape.row_bytes() * plane.from_layout.shape.rows;
  const auto threads =
      static_cast<int>(std::clamp<size_t>(bytes / kBytesPerThread, 1, kMostThreads));
  const int parts = threads * kPartsPerThread;
  in_parallel(parts, threads, [&](int part) {
    for (const PlaneCopy& plane : planes) {
      const int rows = plane.from_layout.shape.rows;
      copy_rows(plane, {rows * part / parts, rows * (part + 1) / parts});
    }
  });
}

}  // namespace clvideo
