// Reads samples from an image or from memory, as the same codes from either. Where `form` is a
// constant, only its own code is left.

#if SOURCE_BITS == 16
#define SIGNIFICANT(samples, plane) ((samples) & (ushort)((plane)->max << (plane)->shift))
#else
#define SIGNIFICANT(samples, plane) (samples)
#endif

#if TEXEL_0

constant sampler_t nearest_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

INLINE float4 read_texel(read_only image2d_t image, const Plane* plane, int column, int y) {
  int2 place = (int2)(column, row_of(plane, y));
#if SOURCE_BITS == 8
  // The sum is too large to have a fraction. rint() would take a GPU four times as long.
  return (255.0f * read_imagef(image, nearest_sampler, place) + 0x1p23f) - 0x1p23f;
#else
  return convert_float4(read_imageui(image, nearest_sampler, place) &
                        (uint)(plane->max << plane->shift));
#endif
}

// A pixel is one texel, or else several of one sample each.
INLINE float read_image_sample(read_only image2d_t image, int texel, const Plane* plane, int x,
                               int y, int offset) {
  x += plane->window.x;
  float4 v = read_texel(image, plane, texel == 1 ? x * plane->step + offset : x, y);
  return texel == 1 ? v.x : texel == 2 ? (offset == 0 ? v.x : v.y) : PICK(v, offset);
}

#endif

INLINE float read_sample(int form, const Plane* plane, int x, int y, int offset WITH_IMAGES) {
#define FROM_IMAGE(i) \
  if (form == kFirstImage + i) return read_image_sample(image##i, TEXEL_##i, plane, x, y, offset);
  EACH_IMAGE(FROM_IMAGE)
  if (form == kFloats || form == kWholeFloats) return PIXEL_AT(float, plane, x, y)[offset];
  return SIGNIFICANT(PIXEL_AT(SOURCE_TYPE, plane, x, y)[offset], plane);
}

// Runs `BODY(form)` with the form as a constant. A branch between two reads would make the second
// wait for the first.
#define AS_IMAGE(i)        \
  case kFirstImage + i:    \
    BODY(kFirstImage + i); \
    break;
#define BODY_IN_FORM(form) \
  switch (form) {          \
    EACH_IMAGE(AS_IMAGE)   \
    case kFloats:          \
    case kWholeFloats:     \
      BODY(kWholeFloats);  \
      break;               \
    default:               \
      BODY(kIntegers);     \
  }
