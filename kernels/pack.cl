// Moves between rows of 10-bit fields, three to a word, and rows of 16-bit samples. A job's pixel
// is four words. Its odd fields lie in the first half of the unpacked row, and its even ones in the
// second.

INLINE uint4 read_words(const Plane* plane, int x, int y WITH_IMAGES) {
#if TEXEL_0
  if (plane->form == kFirstImage) return read_imageui(image0, nearest_sampler, (int2)(x, y));
#endif
  return *(global const uint4*)PIXEL_AT(uint, plane, x, y);
}

KERNEL(unpack) {
  BEGIN(work);
  Patch patch = patch_of(&work);
  Plane from = source_of(&work), to = target_of(&work);
  FOR_EACH_RUN(patch, x, y) {
    uint4 words = read_words(&from, x, y AND_IMAGES);
    uint4 low = words & 1023, middle = words >> 10 & 1023, high = words >> 20 & 1023;
    global uint* odd = (global uint*)PIXEL_AT(ushort, &to, x, y);
    global uint* even = odd + to.window.pitch / 4;
    odd[0] = middle.x | low.y << 16, odd[1] = high.y | middle.z << 16,
    odd[2] = low.w | high.w << 16;
    even[0] = low.x | high.x << 16, even[1] = middle.y | low.z << 16,
    even[2] = high.z | middle.w << 16;
  }
}

// Three pairs of samples, of which only the first `count` samples were ever written.
INLINE uint3 read_pairs(global const uint* pairs, int count) {
  uint3 all = (uint3)(pairs[0], pairs[1], pairs[2]);
  if (count >= 6) return all;
  int3 left = count - (int3)(0, 2, 4);
  return all & (as_uint3(left > 0) & 0xffffu | as_uint3(left > 1) & 0xffff0000u);
}

KERNEL(pack) {
  BEGIN(work);
  Patch patch = patch_of(&work);
  Plane from = source_of(&work), to = target_of(&work);
  int odd_fields = work.pass->odd_fields;
  FOR_EACH_RUN(patch, x, y) {
    global const uint* row = (global const uint*)PIXEL_AT(ushort, &from, x, y);
    uint3 odd = read_pairs(row, odd_fields - 6 * x);
    uint3 even = read_pairs(row + from.window.pitch / 4, (odd_fields + 1 & ~1) - 6 * x);
    uint4 low = (uint4)(even.x, odd.x >> 16, even.y >> 16, odd.z) & 1023;
    uint4 middle = (uint4)(odd.x, even.y, odd.y >> 16, even.z >> 16) & 1023;
    uint4 high = (uint4)(even.x >> 16, odd.y, even.z, odd.z >> 16) & 1023;
    *(global uint4*)PIXEL_AT(uint, &to, x, y) = low | middle << 10 | high << 20;
  }
}
