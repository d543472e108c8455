// What a CPU's work-item sums at once: 16 samples of a row.

// These serve PoCL, which compiles for the CPU itself. Its prefetch() does nothing, and it compiles
// three copies of whatever is inlined into a kernel. Oclgrind needs the inlining.
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(p) __builtin_prefetch(p)
#define COMPILED_ONCE static __attribute__((noinline))
#else
#define PREFETCH(p)
#define COMPILED_ONCE INLINE
#endif

typedef float16 Line;
#define LINE_PIXELS (16 / LANES)
#define LINE_INDICES ((int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

#if LANES == 1
#define REPEAT(v) (float16)(v)
#elif LANES == 2
#define REPEAT(v) (v).xyxyxyxyxyxyxyxy
#else
#define REPEAT(v) (v).xyzwxyzwxyzwxyzw
#endif

// One lane of each pixel, in all of its lanes.
#define SPREAD_0(v) (v).s000044448888cccc
#define SPREAD_1(v) (v).s111155559999dddd
#define SPREAD_2(v) (v).s22226666aaaaeeee
#define SPREAD_3(v) (v).s33337777bbbbffff
#define ALPHA_OF(v) JOIN(SPREAD_, ALPHA)(v)
#define IS_ALPHA (REPEAT(LANE_INDICES) == ALPHA)

// Runs `BODY(form)` with the source's form as a constant, where that is worth its code.
#define BODY_IN_FORM_OF(in, columns)                                         \
  if ((in)->plane.form == kWholeIntegers && (columns) >= LINE_PIXELS) {      \
    BODY(kWholeIntegers);                                                    \
  } else if ((in)->plane.form == kWholeFloats && (columns) >= LINE_PIXELS) { \
    BODY(kWholeFloats);                                                      \
  } else {                                                                   \
    BODY(kNoSamples);                                                        \
  }
#define IS_WHOLE(form) ((form) == kWholeIntegers || (form) == kWholeFloats)

// Pixels from `end` on repeat the last one before it.
INLINE float16 gather_line(const Reader* in, int x, int y, int end WITH_IMAGES) {
  float16 line;
  Pixel* pixels = (Pixel*)&line;
  if (in->plane.form == kIntegers) {
    UNROLLED for (int i = 0; i < LINE_PIXELS; ++i) {
      pixels[i] = read_weighted(kIntegers, in, min(x + i, end - 1), y AND_IMAGES);
    }
    return line;
  }
#pragma unroll 1
  for (int i = 0; i < LINE_PIXELS; ++i)
    pixels[i] = read_weighted(in->plane.form, in, min(x + i, end - 1), y AND_IMAGES);
  return line;
}

typedef JOIN(SOURCE_TYPE, 16) __attribute__((aligned(sizeof(SOURCE_TYPE)))) UnalignedIntegers;
typedef float16 __attribute__((aligned(4))) UnalignedFloats;

// For a whole form: where a line lies, and the bytes from it to the one below.
INLINE global const uchar* address_of(int form, const Reader* in, int x, int y) {
  const Plane* from = &in->plane;
  if (form == kWholeIntegers) return (global const uchar*)PIXEL_AT(SOURCE_TYPE, from, x, y);
  return (global const uchar*)(PIXEL_AT(float, from, x, y) + (LANES == 1 ? from->offsets.x : 0));
}

INLINE ptrdiff_t stride_of(int form, const Reader* in) {
  return row_pitch(&in->plane) * (form == kWholeIntegers ? SOURCE_BITS / 8 : 4);
}

INLINE Line load_line(int form, const Reader* in, global const uchar* p) {
  float16 v = form == kWholeFloats
                  ? *(global const UnalignedFloats*)p
                  : convert_float16(SIGNIFICANT(*(global const UnalignedIntegers*)p, &in->plane));
#if ALPHA >= 0
  if (in->premultiplies) {
    float16 alpha = ALPHA_OF(v) + LEAST_ALPHA;
    v = IS_ALPHA ? alpha : v * alpha;
  }
#endif
  return v;
}

INLINE Line read_line(int form, const Reader* in, int x, int y, int end WITH_IMAGES) {
  return IS_WHOLE(form) ? load_line(form, in, address_of(form, in, x, y))
                        : gather_line(in, x, y, end AND_IMAGES);
}

// From sums of read_line() to the target's channels, in codes but unrounded.
INLINE Line finish_line(const Writer* out, Line sum) {
#if ALPHA >= 0
  if (out->unpremultiplies) {
    float16 alpha = ALPHA_OF(sum);
    sum = IS_ALPHA ? sum : alpha > 0.0f ? sum / alpha : (float16)0.0f;
  }
#endif
#if LANES == 2
  if (out->reorders) sum = REPEAT(out->lanes) == 0 ? sum.s0022446688aaccee : sum.s1133557799bbddff;
#elif LANES == 4
  if (out->reorders) {
    int16 lanes = REPEAT(out->lanes);
    sum = lanes == 0   ? SPREAD_0(sum)
          : lanes == 1 ? SPREAD_1(sum)
          : lanes == 2 ? SPREAD_2(sum)
                       : SPREAD_3(sum);
  }
#endif
  return sum * REPEAT(out->gain) + REPEAT(out->bias);
}

// Four lines become 16 / LANES parts, each of which holds one pixel from all four.
#if LANES == 1
#define TURN(v) (v).s048c159d26ae37bf
#define PART_WIDTH 4
#define STORE_PARTS(store, v, index)                                                 \
  store((v).s0123, index), store((v).s4567, index + 1), store((v).s89ab, index + 2), \
      store((v).scdef, index + 3)
#elif LANES == 2
#define TURN(v) (v).s014589cd2367abef
#define PART_WIDTH 8
#define STORE_PARTS(store, v, index) store((v).lo, index), store((v).hi, index + 1)
#else
#define TURN(v) (v)
#define PART_WIDTH 16
#define STORE_PARTS(store, v, index) store(v, index)
#endif
#define QUARTER(type, v, elements) \
  ((type)(v[0].elements, v[1].elements, v[2].elements, v[3].elements))
#define STORE_TURNED(store, type, v)                                             \
  do {                                                                           \
    type q0 = TURN(QUARTER(type, v, s0123)), q1 = TURN(QUARTER(type, v, s4567)); \
    type q2 = TURN(QUARTER(type, v, s89ab)), q3 = TURN(QUARTER(type, v, scdef)); \
    STORE_PARTS(store, q0, 0), STORE_PARTS(store, q1, 4 / LANES);                \
    STORE_PARTS(store, q2, 8 / LANES), STORE_PARTS(store, q3, 12 / LANES);       \
  } while (0)

typedef JOIN(TARGET_TYPE, PART_WIDTH) __attribute__((aligned(sizeof(TARGET_TYPE)))) IntegerPart;
typedef JOIN(TARGET_TYPE, 16) __attribute__((aligned(sizeof(TARGET_TYPE)))) TargetLine;
typedef JOIN(float, PART_WIDTH) __attribute__((aligned(4))) FloatPart;

// Writes four finished lines as columns of the target from (x, y) on, if vectors can do it.
INLINE bool write_columns(const Writer* out, int x, int y, const Line* v) {
  const Plane* to = &out->plane;
  ptrdiff_t pitch = row_pitch(to);
  bool is_whole = out->is_whole;
  if (to->form == kIntegers) {
    if (!is_whole && LANES > 1) return false;
    float16 thresholds[4] = {ROUNDING, ROUNDING, ROUNDING, ROUNDING};
    if (out->dither) {
      int16 rows = y + LINE_INDICES / LANES;
      UNROLLED for (int i = 0; i < 4; ++i) thresholds[i] = THRESHOLD(16, true, x + i, rows);
    }
    global TARGET_TYPE* p = PIXEL_AT(TARGET_TYPE, to, x, y);
    JOIN(TARGET_TYPE, 16) codes[4];
    UNROLLED for (int i = 0; i < 4; ++i) codes[i] =
        AS_TARGET(16, CODES(16, v[i] + thresholds[i], to));
    if (!is_whole) {
      JOIN(TARGET_TYPE, 16) copies[4] = {codes[0], codes[1], codes[2], codes[3]};
      p += to->offsets.x;
#pragma unroll 1
      for (int row = 0; row < 16; ++row, p += pitch) {
        UNROLLED for (int i = 0; i < 4; ++i) p[i * to->step] = ((TARGET_TYPE*)&copies[i])[row];
      }
      return true;
    }
#define STORE_CODES(part, i) *(global IntegerPart*)(p + (i)*pitch) = (part)
    STORE_TURNED(STORE_CODES, JOIN(TARGET_TYPE, 16), codes);
    return true;
  }
  global float* p = PIXEL_AT(float, to, x, y) + (LANES == 1 ? to->offsets.x : 0);
#define STORE_FLOATS(part, i) *(global FloatPart*)(p + (i)*pitch) = (part)
  if (is_whole) STORE_TURNED(STORE_FLOATS, float16, v);
#if LANES == 2
#define STORE_CHANNELS(part, i)                           \
  vstore4((part).even, 0, p + (i)*pitch + to->offsets.x), \
      vstore4((part).odd, 0, p + (i)*pitch + to->offsets.y)
  if (to->step == 1) STORE_TURNED(STORE_CHANNELS, float16, v);
  return is_whole || to->step == 1;
#else
  return is_whole;
#endif
}

// Writes the job's outputs from (x, y) on: four lines that are columns, or with `down` four rows.
INLINE void write_sums(const Writer* out, int x, int y, bool down, const Line* sums) {
  int column = out->transposed ? y : x, row = out->transposed ? x : y;
  down ^= out->transposed;
  Line v[4];
  UNROLLED for (int i = 0; i < 4; ++i) v[i] = finish_line(out, sums[i]);
  if (!down && wants(out, column, row, 4, LINE_PIXELS) && write_columns(out, column, row, v))
    return;
  // A copy, so that the originals can stay in registers.
  Line lines[4] = {v[0], v[1], v[2], v[3]};
#pragma unroll 1
  for (int along = 0; along < LINE_PIXELS; ++along) {
#pragma unroll 1
    for (int i = 0; i < 4; ++i) {
      write_pixel(out, column + (down ? along : i), row + (down ? i : along),
                  ((const Pixel*)&lines[i])[along]);
    }
  }
}
