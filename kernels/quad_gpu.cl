// Reads the quads that tile_gpu.cl describes.

INLINE size_t sample_bytes(int form) {
  return form == kWholeFloats ? sizeof(float) : sizeof(SOURCE_TYPE);
}

#if LANES == 1

// Quad q is samples 4q to 4q + 3 of the plane's row, whichever channels they belong to.
INLINE bool is_whole_quad(const Plane* plane, int quad, int row_samples) {
  size_t first = (size_t)plane->memory / sizeof(SOURCE_TYPE) + plane->window.offset;
  return (first | plane->window.pitch) % 4 == 0 && 4 * quad + 4 <= row_samples;
}

#if TEXEL_0
INLINE float4 read_image_quad(read_only image2d_t image, int texel, const Plane* plane, int quad,
                              int y) {
#define AT(i) read_texel(image, plane, 4 / texel * quad + i, y)
  if (texel == 4) return AT(0);
  if (texel == 2) return (float4)(AT(0).xy, AT(1).xy);
  return (float4)(AT(0).x, AT(1).x, AT(2).x, AT(3).x);
#undef AT
}
#endif

INLINE global const uchar* address_of(int form, const Plane* plane, int quad, int y) {
  ptrdiff_t row = plane->window.offset + (ptrdiff_t)row_of(plane, y) * plane->window.pitch;
  return plane->memory + (row + 4 * quad) * sample_bytes(form);
}

// `at` is its address, if it lies in memory.
INLINE float4 read_quad(int form, const Reader* in, global const uchar* at, int quad, int y,
                        int row_samples WITH_IMAGES) {
  const Plane* plane = &in->plane;
#define QUAD_FROM_IMAGE(i) \
  if (form == kFirstImage + i) return read_image_quad(image##i, TEXEL_##i, plane, quad, y);
  EACH_IMAGE(QUAD_FROM_IMAGE)
  if (form == kWholeFloats) return *(global const float4*)at;
  if (form == kWholeIntegers)
    return convert_float4(SIGNIFICANT(*(global const JOIN(SOURCE_TYPE, 4)*)at, plane));
  global const SOURCE_TYPE* p = (global const SOURCE_TYPE*)at;
  int4 i = min(LANE_INDICES, (int4)(row_samples - 1 - 4 * quad));
  return convert_float4(SIGNIFICANT((JOIN(SOURCE_TYPE, 4))(p[0], p[i.y], p[i.z], p[i.w]), plane));
}

#define BODY_IN_FORM_OF_QUAD(in, quad, row_samples)                            \
  if (((in)->plane.form == kIntegers || (in)->plane.form == kWholeIntegers) && \
      is_whole_quad(&(in)->plane, quad, row_samples)) {                        \
    BODY(kWholeIntegers);                                                      \
  } else                                                                       \
    BODY_IN_FORM((in)->plane.form)

#else

INLINE global const uchar* address_of(int form, const Plane* plane, int quad, int y) {
  return plane->memory + (PIXEL_AT(uchar, plane, quad, y) - plane->memory) * sample_bytes(form);
}

INLINE float4 read_quad(int form, const Reader* in, global const uchar* at, int quad, int y,
                        int row_samples WITH_IMAGES) {
  if (form >= kFirstImage) return read_weighted(form, in, quad, y AND_IMAGES);
  Reader there = {{(global uchar*)at, form, 0, in->plane.shift, in->plane.max, in->plane.offsets},
                  in->premultiplies};
  return read_weighted(form, &there, 0, 0 AND_IMAGES);
}

#define BODY_IN_FORM_OF_QUAD(in, quad, row_samples) BODY_IN_FORM_OF(in, 1)

#endif
