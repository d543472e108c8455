// A GPU's fast path for filters that shrink by about two. A work-item makes four outputs in each of
// four rows from its own registers, with no local memory and no barrier. It sums in the order that
// resample_gpu.cl does, so either may stand in for the other.

#define EACH_COLUMN(k) UNROLLED for (int k = 0; k < kHalvingSpan; ++k)
#define ROWS_AT_ONCE (kHalvingSpan / 2)

// Sums the block's rows down each column. `step` is a constant, so a row needs one address.
INLINE void sum_columns(int step, const Plane* from, Tile tile, Block across, Block down,
                        float4* columns) {
  global const SOURCE_TYPE* p =
      PIXEL_AT(SOURCE_TYPE, from, across.first, down.first) + from->offsets.x;
  global const float4* weights = down.weights;
#pragma unroll 1
  for (int left = tile.y_span; left > 0; left -= ROWS_AT_ONCE, weights += ROWS_AT_ONCE) {
    uint v[ROWS_AT_ONCE][kHalvingSpan];
    UNROLLED for (int row = 0; row < ROWS_AT_ONCE; ++row) {
      EACH_COLUMN(k) v[row][k] = k < tile.x_span ? p[k * step] : 0;
      if (row + 1 < left) p += row_pitch(from);
    }
    UNROLLED for (int row = 0; row < ROWS_AT_ONCE; ++row) {
      float4 w = row < left ? weights[row] : 0.0f;
      EACH_COLUMN(k) columns[k] += w * (float)SIGNIFICANT(v[row][k], from);
    }
  }
}

KERNEL(halve) {
  BEGIN(work);
  int pair = pair_bits(work.pass), channel = get_local_id(0) & pair;
  Tile tile = tile_of(work.job, tables, work.tile);
  int item = get_local_id(0) >> pair, line = quotient(item, tile.block_count);
  if (line >= tile.row_block_count) return;
  int x = tile.first_block + item - line * tile.block_count, y = tile.first_row_block + line;
  Block across = block_of(tile.x_table, x), down = block_of(tile.y_table, y);
  Plane from = reader_of(&work, channel).plane;

  float4 columns[kHalvingSpan], sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  EACH_COLUMN(k) columns[k] = 0.0f;
  if (from.step == 1) {
    sum_columns(1, &from, tile, across, down, columns);
  } else {
    sum_columns(2, &from, tile, across, down, columns);
  }
  EACH_COLUMN(k) {
    float4 weights = k < tile.x_span ? across.weights[k] : 0.0f;
    ACCUMULATE(sums, weights, columns[k]);
  }
  Writer out = writer_of(&work, channel);
  write_square(&out, 4 * x, 4 * y, sums);
}
