// Both axes of a separable filter in one launch, shaped for CPUs: one work-item takes a band of
// rows, and every sum is a float16.
//
// The vertical pass has 16 samples of a row in a vector. It stores them turned, so that the
// horizontal pass has one column of the band in a vector: 16 / LANES rows of LANES channels.

#if SOURCE_CHANNELS == 1
#define LANES 1
#define REPEAT(v) (v).xxxxxxxxxxxxxxxx
#define TURN(v) (v).s048c159d26ae37bf
#define PART_WIDTH 4
#elif SOURCE_CHANNELS == 2
#define LANES 2
#define REPEAT(v) (v).xyxyxyxyxyxyxyxy
#define TURN(v) (v).s014589cd2367abef
#define PART_WIDTH 8
#else
#define LANES 4
#define REPEAT(v) (v).xyzwxyzwxyzwxyzw
#define TURN(v) (v)
#define PART_WIDTH 16
#endif
#define PIXELS (16 / LANES)

// The same four elements of four vectors, as 4 / LANES parts that each hold a pixel from all four.
#define QUARTER(type, v, elements) \
  TURN(((type)(v[0].elements, v[1].elements, v[2].elements, v[3].elements)))

#if LANES == 1
#define STORE_PARTS(store, v, index)                                                 \
  store((v).s0123, index), store((v).s4567, index + 1), store((v).s89ab, index + 2), \
      store((v).scdef, index + 3)
#elif LANES == 2
#define STORE_PARTS(store, v, index) store((v).lo, index), store((v).hi, index + 1)
#else
#define STORE_PARTS(store, v, index) store(v, index)
#endif

#define STORE_TURNED(store, type, v)                                       \
  do {                                                                     \
    type q0 = QUARTER(type, v, s0123), q1 = QUARTER(type, v, s4567);       \
    type q2 = QUARTER(type, v, s89ab), q3 = QUARTER(type, v, scdef);       \
    STORE_PARTS(store, q0, 0), STORE_PARTS(store, q1, 4 / LANES);          \
    STORE_PARTS(store, q2, 8 / LANES), STORE_PARTS(store, q3, 12 / LANES); \
  } while (0)

#define IS_ALPHA(index) (REPEAT(CHANNEL_INDICES) == (index))
#define ALPHA_OF(v, index)                \
  ((index) == 0   ? (v).s000044448888cccc \
   : (index) == 1 ? (v).s111155559999dddd \
   : (index) == 2 ? (v).s22226666aaaaeeee \
                  : (v).s33337777bbbbffff)

// PIXELS pixels from x on. Those from `end` on repeat the last one before it.
INLINE float16 gather_run(SOURCE source, const Pass* pass, Window window, int x, int y, int end) {
#define AT(i) read_weighted(source, pass, window, min(x + (i), end - 1), y)
#if LANES == 4
  return (float16)(AT(0), AT(1), AT(2), AT(3));
#else
  float16 run;
  for (int i = 0; i < PIXELS; ++i) {
    float4 v = AT(i);
    ((float*)&run)[i * LANES] = v.x;
    if (LANES == 2) ((float*)&run)[i * LANES + 1] = v.y;
  }
  return run;
#endif
#undef AT
}

#define HAS_VECTOR_LOADS (SOURCE_DENSE && !SOURCE_TEXEL)

#if HAS_VECTOR_LOADS
typedef JOIN(SOURCE_TYPE, 16) __attribute__((aligned(sizeof(SOURCE_TYPE)))) unaligned_source;

INLINE float16 load_run(global const SOURCE_TYPE* p, const Pass* pass) {
  float16 v = convert_float16(SIGNIFICANT(*(global const unaligned_source*)p, pass));
#if PREMULTIPLY >= 0
  float16 alpha = ALPHA_OF(v, PREMULTIPLY) + LEAST_ALPHA;
  v = IS_ALPHA(PREMULTIPLY) ? alpha : v * alpha;
#endif
  return v;
}
#endif

// Finds each row's first weight in a block. Returns how many taps from there take in all of them.
INLINE int find_runs(Block block, int span, int* firsts) {
  global const float* weights = (global const float*)block.weights;
  int taps = 1;
  for (int row = 0; row < 4; ++row) {
    int first = 0, end = span;
    while (first < span - 1 && weights[4 * first + row] == 0.0f) ++first;
    while (end > first + 1 && weights[4 * (end - 1) + row] == 0.0f) --end;
    firsts[row] = first;
    taps = max(taps, end - first);
  }
  for (int row = 0; row < 4; ++row) firsts[row] = min(firsts[row], span - taps);
  return taps;
}

// Filters columns start..start+count for one block of rows, which is part `part` of each column.
INLINE void filter_columns(SOURCE source, const Pass* pass, Window window, int start, int count,
                           Block block, int span, local float16* columns, int part) {
  int firsts[4];
  int taps = find_runs(block, span, firsts);
  // When shrinking, most of a block is zeros, and loading a row twice costs less than they do.
  bool sparse = PREMULTIPLY < 0 && 2 * taps <= span;
  for (int next = 0; next < count; next += PIXELS) {
    // The last run steps back, so as not to read past the row.
    int x = max(0, min(next, count - PIXELS));
    float16 anchor = 0.0f;
    if (NEEDS_ANCHOR(span))
      anchor = gather_run(source, pass, window, start + x, block.first, start + count);
    float16 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
#if HAS_VECTOR_LOADS
    if (count >= PIXELS && !NEEDS_ANCHOR(span)) {
      global const SOURCE_TYPE* p = source + sample_index(window, LANES, start + x, block.first);
      long pitch = (long)window.pitch * window.row_step;
      global const float* w = (global const float*)block.weights;
      for (int k = 0; sparse && k < taps; ++k, p += pitch, w += 4) {
#pragma unroll
        for (int row = 0; row < 4; ++row)
          sums[row] += w[4 * firsts[row] + row] * load_run(p + firsts[row] * pitch, pass);
      }
      for (int k = 0; !sparse && k < span; ++k, p += pitch, w += 4) {
        float16 v = load_run(p, pass);
        ACCUMULATE(sums, (float4)(w[0], w[1], w[2], w[3]), v);
      }
    } else
#endif
    {
      for (int k = 0; k < span; ++k) {
        float16 v = gather_run(source, pass, window, start + x, block.first + k, start + count);
        float4 weights = block.weights[k];
        ACCUMULATE(sums, weights, v - anchor);
      }
      sums[0] += anchor, sums[1] += anchor, sums[2] += anchor, sums[3] += anchor;
    }
#define STORE_COLUMN(v, i) ((local JOIN(float, PART_WIDTH)*)(columns + x + (i)))[part] = (v)
    STORE_TURNED(STORE_COLUMN, float16, sums);
  }
}

INLINE float16 finish_column(float16 sum, const Pass* pass) {
  sum *= REPEAT(weighted_unit());
#if UNPREMULTIPLY >= 0
  float16 alpha = ALPHA_OF(sum, UNPREMULTIPLY);
  sum = IS_ALPHA(UNPREMULTIPLY) ? sum : alpha > 0.0f ? sum / alpha : (float16)0.0f;
#endif
  return sum * REPEAT(four_of(pass->gain)) + REPEAT(four_of(pass->bias));
}

#if TARGET_DENSE
typedef JOIN(TARGET_TYPE, 16) target16;
typedef JOIN(TARGET_TYPE, PART_WIDTH)
    __attribute__((aligned(sizeof(TARGET_TYPE)))) unaligned_target;

INLINE target16 round_column(float16 v, const Pass* pass) {
#if LANES == 4
  v = (float16)(in_memory_order(v.s0123), in_memory_order(v.s4567), in_memory_order(v.s89ab),
                in_memory_order(v.scdef));
#elif LANES == 2 && TARGET_0 == 1
  v = v.s1032547698badcfe;
#endif
#if TARGET_BITS == 32
  return v;
#else
  // Integer limits, because the float ones pay for their rules about NaN.
  int16 codes = min(convert_int16(v + 0.5f), (int16)((int)pass->target_max));
  codes = clamp(codes, (int16)0,
                (int16)((1 << TARGET_BITS) - 1));  // a constant range becomes a saturating pack
  return JOIN(convert_,
              JOIN(TARGET_TYPE, 16))(TARGET_BITS == 8 ? codes : codes << pass->target_shift);
#endif
}
#endif

// Writes four columns of the band, whose top left output is (x, y).
INLINE void write_columns(TARGET target, const Pass* pass, global const Job* job, int x, int y,
                          float16 a, float16 b, float16 c, float16 d) {
#if TARGET_DENSE
  if (!TRANSPOSED && !DITHER && x >= job->left && x + 4 <= job->right && y >= job->top &&
      y + PIXELS <= job->bottom) {
    Window window = target_window(job, pass);
    global TARGET_TYPE* p = target + sample_index(window, LANES, x, y);
    long pitch = (long)window.pitch * window.row_step;
    target16 codes[4] = {round_column(a, pass), round_column(b, pass), round_column(c, pass),
                         round_column(d, pass)};
#define STORE_ROW(v, i) *(global unaligned_target*)(p + (i)*pitch) = (v)
    STORE_TURNED(STORE_ROW, target16, codes);
    return;
  }
#endif
  float16 columns[4] = {a, b, c, d};
  for (int row = 0; row < PIXELS; ++row) {
    for (int i = 0; i < 4; ++i) {
      const float* v = (const float*)&columns[i] + row * LANES;
      write_resampled(target, pass, job, x + i, y + row,
                      (float4)(v[0], v[1 % LANES], v[2 % LANES], v[3 % LANES]));
    }
  }
}

KERNEL(resample) {
  local float16* columns = tile_memory;
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  if (get_group_id(0) >= job->tile_count) return;
  Tile tile = tile_of(job, tables, get_group_id(0));
  Window window = source_window(job, pass);

  float16 carried[4], anchor = 0.0f;
  for (int start = tile.begin; start < tile.end; start += TILE_COLUMNS) {
    int count = min(TILE_COLUMNS, tile.end - start);
    // A short band repeats its last block: stale values in unused lanes could be slow denormals.
    for (int part = 0; part < TILE_ROW_BLOCKS; ++part) {
      int index = tile.first_row_block + min(part, tile.row_block_count - 1);
      filter_columns(source, pass, window, start, count, block_of(tile.y_table, index), tile.y_span,
                     columns, part);
    }
    if (NEEDS_ANCHOR(tile.x_span)) {
      if (start == tile.begin) anchor = columns[0];
      for (int x = 0; x < count; ++x) columns[x] -= anchor;
    }

    for (int index = tile.first_block; index < tile.first_block + tile.block_count; ++index) {
      Block block = block_of(tile.x_table, index);
      float16 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      if (start != tile.begin)
        sums[0] = carried[0], sums[1] = carried[1], sums[2] = carried[2], sums[3] = carried[3];
      int shift = block.first - start;
      int last = min(tile.x_span, count - shift);
      for (int k = max(0, -shift); k < last; ++k) {
        global const float* w = (global const float*)(block.weights + k);
        ACCUMULATE(sums, (float4)(w[0], w[1], w[2], w[3]), columns[shift + k]);
      }
      if (start + count != tile.end) {
        carried[0] = sums[0], carried[1] = sums[1], carried[2] = sums[2], carried[3] = sums[3];
        continue;
      }
      if (NEEDS_ANCHOR(tile.x_span))
        sums[0] += anchor, sums[1] += anchor, sums[2] += anchor, sums[3] += anchor;
      write_columns(target, pass, job, 4 * index, 4 * tile.first_row_block,
                    finish_column(sums[0], pass), finish_column(sums[1], pass),
                    finish_column(sums[2], pass), finish_column(sums[3], pass));
    }
  }
}
