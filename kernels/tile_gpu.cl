// How a GPU's tile lies in local memory between the two axes of a filter.
//
// Down the columns, a work-item takes a quad: four neighbouring samples, or with LANES of 4 one
// pixel. It sums them for a block of four rows and leaves four slots. With LANES of 1 a slot holds
// one sample in the four rows, and otherwise one pixel in one row. So along the rows each slot that
// is loaded serves sixteen sums.
//   TILE_QUADS   the quads of a turn, which lie in as many blocks of rows as the job says

// Neighbouring work-items are four or eight slots apart, and the gaps take them to different banks.
#define SLOT(slots, index) (slots)[(index) + ((index) >> 3)]
#define TILE_SLOTS (4 * TILE_QUADS / 8 * 9)

#define FOUR(i) UNROLLED for (int i = 0; i < 4; ++i)
#define TURNED(v, lane) (float4)(v[0].lane, v[1].lane, v[2].lane, v[3].lane)

// From a quad in each of four rows to four rows in each of its slots.
INLINE void store_turned(local float4* slots, uint first, const float4* rows, bool adds) {
  float4 turned[4] = {TURNED(rows, x), TURNED(rows, y), TURNED(rows, z), TURNED(rows, w)};
  FOUR(i) {
    if (adds) turned[i] += (&SLOT(slots, first))[i];
    (&SLOT(slots, first))[i] = turned[i];
  }
}

// A line is a block of rows or, with LANES of 4, one row. A weight costs as much to load as a slot,
// so rows go in pairs.
#if LANES == 1
#define LINES 1
#define SLOTS_AT_ONCE 4
#else
#define LINES 2
#define SLOTS_AT_ONCE 2
#endif
#define EACH_LINE(i) UNROLLED for (int i = 0; i < LINES; ++i)

// Four outputs of the block in each line. Its slots lie `step` apart, and the lines `pitch`.
INLINE void sum_slots(local const float4* slots, uint at, int step, int pitch, Block block,
                      int span, float4 sums[LINES][4]) {
  EACH_LINE(line) FOUR(i) sums[line][i] = 0.0f;
#pragma unroll SLOTS_AT_ONCE
  for (int k = 0; k < span; ++k, at += step) {
    float4 weights = block.weights[k];
    EACH_LINE(line) {
      float4 v = SLOT(slots, at + line * pitch);
      ACCUMULATE(sums[line], weights, v);
    }
  }
}

#if LANES == 1
// Writes four outputs in each of four rows, from (x, y) on.
INLINE void write_square(const Writer* out, int x, int y, const float4* columns) {
  float4 rows[4] = {TURNED(columns, x), TURNED(columns, y), TURNED(columns, z), TURNED(columns, w)};
  const Plane* to = &out->plane;
  if (!out->transposed && wants(out, x, y, 4, 4)) {
    ptrdiff_t pitch = row_pitch(to);
#define STORE_SQUARE(type, values)                                      \
  do {                                                                  \
    global type* p = PIXEL_AT(type, to, x, y) + to->offsets.x;          \
    JOIN(type, 4) fours[4];                                             \
    FOUR(i) fours[i] = values;                                          \
    if (to->step == 1 && ((size_t)p / sizeof(type) | pitch) % 4 == 0) { \
      FOUR(i) * (global JOIN(type, 4)*)(p + i * pitch) = fours[i];      \
    } else if (to->step == 2) {                                         \
      FOUR(i) FOUR(j) p[i * pitch + 2 * j] = PICK(fours[i], j);         \
    } else {                                                            \
      FOUR(i) FOUR(j) p[i * pitch + j * to->step] = PICK(fours[i], j);  \
    }                                                                   \
  } while (0)
    float bias = out->bias + (to->form == kFloats || out->dither ? 0.0f : ROUNDING);
    FOUR(i) rows[i] = rows[i] * out->gain + bias;
    if (to->form == kFloats) {
      STORE_SQUARE(float, rows[i]);
      return;
    }
    if (out->dither) FOUR(i) rows[i] += THRESHOLD(4, true, x + LANE_INDICES, y + i);
    STORE_SQUARE(TARGET_TYPE, FOUR_CODES(rows[i], to));
    return;
  }
#pragma unroll 1
  for (int row = 0; row < 4; ++row) {
    write_sums(out, x, y + row, false, (const float*)rows);
    rows[0] = rows[1], rows[1] = rows[2], rows[2] = rows[3];
  }
}
#endif
