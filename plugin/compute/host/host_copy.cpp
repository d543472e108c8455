#include "compute/host/host_copy.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "compute/host/workers.hpp"

namespace clvideo {
namespace {

// One core copies at an eighth of the bus's speed. Less than this does not repay waking another.
constexpr size_t kBytesPerThread = size_t{1} << 20;
constexpr size_t kMostThreads = 12;
constexpr int kPartsPerThread = 4;
constexpr size_t kBytesThatFitCaches = size_t{4} << 20;

// Spares reading the target's lines, and the device's fetching them from many cores' caches.
// memcpy() does this only for pieces far larger than one thread's share.
void copy_past_caches(std::byte* to, const std::byte* from, size_t size) {
  size_t done = 0;
#ifdef __SSE2__
  constexpr size_t line = 64;
  done = std::min(size, -reinterpret_cast<uintptr_t>(to) % line);
  std::memcpy(to, from, done);
  for (; done + line <= size; done += line) {
    for (size_t at = done; at < done + line; at += sizeof(__m128i)) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
    }
  }
  _mm_sfence();
#endif
  std::memcpy(to + done, from + done, size - done);
}

void copy_rows(const PlaneCopy& plane, Range rows, bool is_large) {
  const auto& [from, from_layout, to, to_layout] = plane;
  const auto row_bytes = static_cast<ptrdiff_t>(from_layout.shape.row_bytes());
  const bool is_one_run = from_layout.stride == row_bytes && to_layout.stride == row_bytes;
  const ptrdiff_t rows_at_once = is_one_run ? rows.size() : 1;
  for (ptrdiff_t row = rows.begin; row < rows.end; row += rows_at_once) {
    std::byte* target = to + to_layout.offset + row * to_layout.stride;
    const std::byte* source = from + from_layout.offset + row * from_layout.stride;
    // Each such copy ends in a fence, which single rows would not repay.
    if (is_large && is_one_run) {
      copy_past_caches(target, source, rows_at_once * row_bytes);
    } else {
      std::memcpy(target, source, rows_at_once * row_bytes);
    }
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
      copy_rows(plane, {rows * part / parts, rows * (part + 1) / parts},
                bytes > kBytesThatFitCaches);
    }
  });
}

}  // namespace clvideo
