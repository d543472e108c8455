// What a GPU's work-item sums at once: one pixel.

typedef Pixel Line;
#define LINE_PIXELS 1

#if LANES == 1
#define BODY_IN_FORM_OF(in, columns) BODY_IN_FORM((in)->plane.form)
#else
#define BODY_IN_FORM_OF(in, columns)        \
  if ((in)->plane.form == kWholeIntegers) { \
    BODY(kWholeIntegers);                   \
  } else                                    \
    BODY_IN_FORM((in)->plane.form)
#endif

INLINE Line read_line(int form, const Reader* in, int x, int y, int end WITH_IMAGES) {
  return read_weighted(form, in, x, y AND_IMAGES);
}

#if LANES == 1

// Writes the job's outputs from (x, y) on, four across or four down.
INLINE void write_sums(const Writer* out, int x, int y, bool down, const Line* sums) {
  const Plane* to = &out->plane;
  float4 v = (float4)(sums[0], sums[1], sums[2], sums[3]) * out->gain + out->bias;
  int column = out->transposed ? y : x, row = out->transposed ? x : y;
  down ^= out->transposed;
  int4 columns = column + (down ? 0 : LANE_INDICES), rows = row + (down ? LANE_INDICES : 0);
  if (down ? column < out->left || column >= out->right : row < out->top || row >= out->bottom)
    return;
  int first = down ? out->top - row : out->left - column;
  int end = down ? out->bottom - row : out->right - column;
  bool is_vector = !down && to->step == 1 && first <= 0 && end >= 4;
  ptrdiff_t step = down ? row_pitch(to) : to->step;
#define STORE_FOUR(type, values)                                      \
  do {                                                                \
    global type* p = PIXEL_AT(type, to, column, row) + to->offsets.x; \
    JOIN(type, 4) four = values;                                      \
    if (is_vector && (size_t)p % sizeof four == 0) {                  \
      *(global JOIN(type, 4)*)p = four;                               \
    } else {                                                          \
      UNROLLED for (int i = 0; i < 4; ++i) {                          \
        if (i >= first && i < end) p[i * step] = PICK(four, i);       \
      }                                                               \
    }                                                                 \
  } while (0)
  if (to->form == kFloats) {
    STORE_FOUR(float, v);
  } else {
    v += ROUNDING;
    if (out->dither) v += THRESHOLD(4, true, columns, rows) - ROUNDING;
    STORE_FOUR(TARGET_TYPE, FOUR_CODES(v, to));
  }
}

#else

// From a sum of read_weighted() pixels to the target's channels, in codes but unrounded.
INLINE float4 finish_sum(const Writer* out, float4 sum) {
#if ALPHA >= 0
  if (out->unpremultiplies) {
    float alpha = PICK(sum, ALPHA);
    sum = LANE_INDICES == ALPHA ? sum : sum * (alpha > 0.0f ? 1.0f / alpha : 0.0f);
  }
#endif
  return sum;
}

INLINE void write_sums(const Writer* out, int x, int y, bool down, const Line* sums) {
  const Plane* to = &out->plane;
  int column = out->transposed ? y : x, row = out->transposed ? x : y;
  down ^= out->transposed;
  float4 v[4];
  UNROLLED for (int i = 0; i < 4; ++i) v[i] = finish_sum(out, sums[i]);
#if TARGET_BITS == 8
  global uchar* p = PIXEL_AT(uchar, to, column, row);
  if (out->is_whole && to->form == kIntegers && !out->dither && !out->reorders && !down &&
      wants(out, column, row, 4, 1) && (size_t)p % 16 == 0) {
#define WORD(i) as_uint(FOUR_CODES(v[i] * out->gain + (out->bias + ROUNDING), to))
    *(global uint4*)p = (uint4)(WORD(0), WORD(1), WORD(2), WORD(3));
    return;
  }
#endif
#pragma unroll 1
  for (int i = 0; i < 4; ++i) {
    float4 pixel = v[0];
    if (out->reorders) {
      pixel = (float4)(PICK(pixel, out->lanes.x), PICK(pixel, out->lanes.y),
                       PICK(pixel, out->lanes.z), PICK(pixel, out->lanes.w));
    }
    write_pixel(out, down ? column : column + i, down ? row + i : row,
                pixel * out->gain + out->bias);
    v[0] = v[1], v[1] = v[2], v[2] = v[3];
  }
}

#endif
