// From sums to codes, for scalars and vectors alike.

// An 8x8 Bayer matrix: the bits of x^y and y, interleaved and reversed.
#define BAYER_RANK(x, y)                                                           \
  ((((x) ^ (y)) & 1) << 5 | ((y)&1) << 4 | (((x) ^ (y)) & 2) << 2 | ((y)&2) << 1 | \
   (((x) ^ (y)) & 4) >> 1 | ((y)&4) >> 2)

// The same as a float from 1 to 2, as two halves whose bits are to be combined by exclusive or.
#define BAYER_COLUMN(x) (BAYER_RANK(x, 0) << 17 | 0x3f810000)
#define BAYER_ROW(y) (BAYER_RANK(0, y) << 17)

// Integers are rounded by adding this and cutting the fraction off. Halves round by themselves.
#define ROUNDING (TARGET_HALVES ? 0.0f : 0.5f)

// What is added before the fraction is cut off. `n` is the vector's width, or nothing.
#define THRESHOLD(n, dither, x, y) \
  ((dither) ? as_float##n(BAYER_COLUMN(x) ^ BAYER_ROW(y)) - 1.0f : (float##n)ROUNDING)

#if TARGET_HALVES
// A half's bits are its code, so everything that stores 16-bit codes stores halves too.
#define DEFINE_HALF_BITS(n)                           \
  INLINE int##n half_bits##n(float##n v) {            \
    ushort##n bits;                                   \
    vstore_half##n##_rte(v, 0, (private half*)&bits); \
    return convert_int##n(bits);                      \
  }
DEFINE_HALF_BITS()
DEFINE_HALF_BITS(4)
DEFINE_HALF_BITS(16)
#define CODES(n, v, plane) half_bits##n(v)
#else
// Integer limits, because the float ones pay for their rules about NaN. A constant range becomes a
// saturating pack.
#define CODES(n, v, plane)                                          \
  (clamp(min(convert_int##n(v), (int##n)((plane)->max)), (int##n)0, \
         (int##n)((1 << TARGET_BITS) - 1))                          \
   << (TARGET_BITS == 8 ? 0 : (plane)->shift))
#endif
#define AS_TARGET(n, codes) JOIN(convert_, JOIN(TARGET_TYPE, n))(codes)
// A GPU saturates as it converts.
#if TARGET_BITS == 8
#define FOUR_CODES(v, plane) convert_uchar4_sat(v)
#else
#define FOUR_CODES(v, plane) AS_TARGET(4, CODES(4, v, plane))
#endif

INLINE void write_sample(const Plane* plane, int x, int y, int offset, float v, float threshold) {
  if (plane->form == kFloats) {
    PIXEL_AT(float, plane, x, y)[offset] = v;
  } else {
    PIXEL_AT(TARGET_TYPE, plane, x, y)[offset] = CODES(, v + threshold, plane);
  }
}
