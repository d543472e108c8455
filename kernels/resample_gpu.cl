// Both axes of a separable filter in one launch, shaped for GPUs: a work-group filters its tile
// vertically into local memory, then horizontally out of it.

// The quads that a tile reads of each row.
typedef struct {
  int first, count;
  int row_bits;  // a block of rows has room for 2^row_bits
  int origin;    // the slot that column 0 would have, at an offset of 0
  int row_samples;
} Quads;

INLINE Quads quads_of(const Work* work, const Reader* in, Tile tile, int channel) {
  Quads quads = {tile.begin, tile.end - tile.begin, work->job->own.filter.row_bits, -tile.begin,
                 work->pass->source_row};
#if LANES == 1
  // Channels that lie far apart come in turns, and neighbours come together.
  int2 offsets = work->pass->turns > 1 ? (int2)work->pass->source.offsets[channel]
                                       : vload2(0, work->pass->source.offsets);
  if (work->pass->source.channels == 1) offsets.y = offsets.x;
  const Plane* plane = &in->plane;
  int left = plane->window.x * plane->step;
  quads.first = (left + tile.begin * plane->step + min(offsets.x, offsets.y)) >> 2;
  quads.count =
      ((left + (tile.end - 1) * plane->step + max(offsets.x, offsets.y)) >> 2) - quads.first + 1;
  quads.origin = left - 4 * quads.first;
#endif
  return quads;
}

INLINE void sum_rows(int form, const Reader* in, int quad, int row_samples, Block block, int from,
                     int to, float4* sums WITH_IMAGES) {
  global const uchar* at = address_of(form, &in->plane, quad, block.first + from);
  ptrdiff_t pitch = row_pitch(&in->plane) * sample_bytes(form);
  global const float4* weights = block.weights + from;
  int y = block.first + from, left = to - from;
  // Forms that take several loads for a quad are slow to compile, so they take fewer rows.
  int at_once = LANES > 1             ? kRowsAtOnce
                : form == kIntegers   ? 1
                : form >= kFirstImage ? 3
                                      : kRowsAtOnce;
#pragma unroll 1
  for (; left > 0; left -= at_once, weights += at_once, y += at_once) {
    float4 v[kRowsAtOnce];
    UNROLLED for (int i = 0; i < kRowsAtOnce; ++i) {
      if (i >= at_once) continue;
      v[i] = read_quad(form, in, at, quad, y + min(i, left - 1), row_samples AND_IMAGES);
      if (i + 1 < left) at += pitch;
    }
    UNROLLED for (int i = 0; i < kRowsAtOnce; ++i) {
      if (i < at_once && i < left) {
        float4 w = weights[i];
        ACCUMULATE(sums, w, v[i]);
      }
    }
  }
}

INLINE void filter_columns(const Reader* in, Tile tile, Quads quads, int row_blocks,
                           local float4* slots WITH_IMAGES) {
#pragma unroll 1
  for (uint item = get_local_id(0); item < row_blocks << quads.row_bits; item += GROUP_SIZE) {
    int row_block = item >> quads.row_bits, index = item - (row_block << quads.row_bits);
    if (index >= quads.count) continue;
    int quad = quads.first + index;
    Block block = block_of(tile.y_table, tile.first_row_block + row_block);
#pragma unroll 1
    for (int from = 0; from < tile.y_span; from += kLongestPlainSum) {
      float4 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      int to = min(from + kLongestPlainSum, tile.y_span);
#define BODY(form) sum_rows(form, in, quad, quads.row_samples, block, from, to, sums AND_IMAGES)
      BODY_IN_FORM_OF_QUAD(in, quad, quads.row_samples)
#if LANES == 1
      store_turned(slots, 4 * item, sums, from > 0);
#else
      FOUR(row) {
        uint at = ((4 * row_block + row) << quads.row_bits) + index;
        if (from > 0) sums[row] += SLOT(slots, at);
        SLOT(slots, at) = sums[row];
      }
#endif
    }
  }
}

// A work-item keeps to one channel of a pair, so that it needs one writer.
INLINE int pair_bits(Pass pass) {
  return LANES == 1 && pass->turns == 1 && pass->source.channels == 2;
}

INLINE void filter_rows(Pass pass, int channel, const Writer* out, Tile tile, Quads quads,
                        int row_blocks, local const float4* slots) {
#pragma unroll 1
  for (int item = get_local_id(0) >> pair_bits(pass);
       item < tile.block_count * row_blocks * LANES / LINES;
       item += GROUP_SIZE >> pair_bits(pass)) {
    int line = quotient(item, tile.block_count);
    int index = tile.first_block + item - line * tile.block_count;
    Block block = block_of(tile.x_table, index);
    float4 sums[LINES][4];
#if LANES == 1
    int step = pass->source.step;
    int at = (4 * line << quads.row_bits) + quads.origin + pass->source.offsets[channel];
    sum_slots(slots, at + block.first * step, step, 0, block, tile.x_span, sums);
    write_square(out, 4 * index, 4 * (tile.first_row_block + line), sums[0]);
#else
    int at = (LINES * line << quads.row_bits) + quads.origin;
    sum_slots(slots, at + block.first, 1, 1 << quads.row_bits, block, tile.x_span, sums);
    // Not unrolled, because writing is most of what the compiler has to do.
#pragma unroll 1
    for (int row = 0; row < LINES; ++row) {
      write_sums(out, 4 * index, 4 * tile.first_row_block + LINES * line + row, false, sums[0]);
      FOUR(i) sums[0][i] = sums[1][i];
    }
#endif
  }
}

KERNEL(resample) {
  BEGIN(work);
  local float4* slots = (local float4*)tile_memory;
  int channel = take_channel(&work);
  Tile tile = tile_of(work.job, tables, work.tile);
  Reader in = reader_of(&work, channel);
  Quads quads = quads_of(&work, &in, tile, channel);
  channel += get_local_id(0) & pair_bits(work.pass);
  Writer out = writer_of(&work, channel);
  for (;;) {
    int row_blocks = min(TILE_QUADS >> quads.row_bits, tile.row_block_count);
    filter_columns(&in, tile, quads, row_blocks, slots AND_IMAGES);
    barrier(CLK_LOCAL_MEM_FENCE);
    filter_rows(work.pass, channel, &out, tile, quads, row_blocks, slots);
    tile.first_row_block += row_blocks;
    tile.row_block_count -= row_blocks;
    if (tile.row_block_count == 0) return;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
