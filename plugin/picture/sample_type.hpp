#pragma once

namespace clvideo {

// How one sample is stored. Kernels filter u8, u16 and f32, and can also write f16. They only copy
// or unpack u32.
enum class SampleType { u8, u16, u32, f16, f32 };

constexpr int bytes_of(SampleType type) {
  if (type == SampleType::u8) return 1;
  return type == SampleType::u16 || type == SampleType::f16 ? 2 : 4;
}

constexpr bool is_float(SampleType type) {
  return type == SampleType::f16 || type == SampleType::f32;
}

// For 1, 2 or 4 bytes.
constexpr SampleType unsigned_of(int bytes) {
  if (bytes == 1) return SampleType::u8;
  return bytes == 2 ? SampleType::u16 : SampleType::u32;
}

}  // namespace clvideo
