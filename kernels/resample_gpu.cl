// Both axes of a separable filter in one launch, shaped for GPUs: a work-group filters its tile
// vertically into local memory, then horizontally out of it.

#define TILE_ROWS (4 * TILE_ROW_BLOCKS)
// Odd, so that work-items on neighbouring rows meet different banks.
#define LOCAL_PITCH (TILE_COLUMNS | 1)

// Loading a weight costs as much as loading a pixel, so each serves several columns, or rows.
#define LINES TILE_ROW_BLOCKS
#define FOR_EACH_LINE(i) UNROLLED for (int i = 0; i < LINES; ++i)
#if LINES == 4
#define ROWS_AT_ONCE 2
#else
#define ROWS_AT_ONCE 4
#endif
#define COLUMN_ITEMS ((TILE_COLUMNS + LINES - 1) / LINES)
#define ROW_ITEMS (TILE_ROWS / LINES)

INLINE void sum_rows(int form, const Reader* in, const int* x, Block block, int from, int to,
                     Pixel sums[LINES][4] WITH_IMAGES) {
  // There is a copy of this for each form, and every line of it takes time to compile.
#pragma unroll ROWS_AT_ONCE
  for (int k = from; k < to; ++k) {
    float4 weights = block.weights[k];
    FOR_EACH_LINE(i) {
      Pixel v = read_weighted(form, in, x[i], block.first + k AND_IMAGES);
      ACCUMULATE(sums[i], weights, v);
    }
  }
}

INLINE void filter_columns(const Reader* in, Tile tile, local Pixel* rows WITH_IMAGES) {
  int count = tile.end - tile.begin;
#pragma unroll 1
  for (uint item = get_local_id(0);
       item < COLUMN_ITEMS * min(TILE_ROW_BLOCKS, tile.row_block_count); item += GROUP_SIZE) {
    int column = item % COLUMN_ITEMS, row_block = item / COLUMN_ITEMS;
    if (column >= count) continue;
    Block block = block_of(tile.y_table, tile.first_row_block + row_block);
    int x[LINES];
    FOR_EACH_LINE(i) x[i] = tile.begin + min(column + i * COLUMN_ITEMS, count - 1);
#pragma unroll 1
    for (int from = 0; from < tile.y_span; from += kLongestPlainSum) {
      Pixel sums[LINES][4];
      FOR_EACH_LINE(i) sums[i][0] = sums[i][1] = sums[i][2] = sums[i][3] = 0.0f;
      int to = min(from + kLongestPlainSum, tile.y_span);
#define BODY(form) sum_rows(form, in, x, block, from, to, sums AND_IMAGES)
      BODY_IN_FORM_OF(in, count)
      FOR_EACH_LINE(i) {
        if (column + i * COLUMN_ITEMS >= count) break;
        local Pixel* top = rows + 4 * row_block * LOCAL_PITCH + column + i * COLUMN_ITEMS;
        UNROLLED for (int row = 0; row < 4; ++row) {
          if (from > 0) sums[i][row] += top[row * LOCAL_PITCH];
          top[row * LOCAL_PITCH] = sums[i][row];
        }
      }
    }
  }
}

INLINE void filter_rows(const Writer* out, Tile tile, local const Pixel* rows) {
  int row = get_local_id(0) % ROW_ITEMS;
  int last_row = 4 * min(TILE_ROW_BLOCKS, tile.row_block_count) - 1;
#pragma unroll 1
  for (int index = get_local_id(0) / ROW_ITEMS; index < tile.block_count;
       index += GROUP_SIZE / ROW_ITEMS) {
    Block block = block_of(tile.x_table, tile.first_block + index);
    local const Pixel* lines[LINES];
    Pixel sums[LINES][4];
    FOR_EACH_LINE(i) {
      lines[i] =
          rows + min(row + i * ROW_ITEMS, last_row) * LOCAL_PITCH + (block.first - tile.begin);
      sums[i][0] = sums[i][1] = sums[i][2] = sums[i][3] = 0.0f;
    }
#pragma unroll 4
    for (int k = 0; k < tile.x_span; ++k) {
      float4 weights = block.weights[k];
      FOR_EACH_LINE(i) ACCUMULATE(sums[i], weights, lines[i][k]);
    }
    // Not unrolled, because writing is most of what the compiler has to do.
#pragma unroll 1
    for (int line = 0; line < LINES; ++line) {
      // The rows below a short tile may be another's.
      if (row + line * ROW_ITEMS > last_row) break;
      write_sums(out, 4 * (tile.first_block + index),
                 4 * tile.first_row_block + row + line * ROW_ITEMS, false, sums[0]);
      UNROLLED for (int i = 1; i < LINES; ++i) {
        UNROLLED for (int j = 0; j < 4; ++j) sums[i - 1][j] = sums[i][j];
      }
    }
  }
}

KERNEL(resample) {
  BEGIN(work);
  local Pixel* rows = (local Pixel*)tile_memory;
  int channel = take_channel(&work);
  Tile tile = tile_of(work.job, tables, work.tile);
  Reader in = reader_of(&work, channel);
  Writer out = writer_of(&work, channel);
  for (;;) {
    filter_columns(&in, tile, rows AND_IMAGES);
    barrier(CLK_LOCAL_MEM_FENCE);
    filter_rows(&out, tile, rows);
    tile.first_row_block += TILE_ROW_BLOCKS;
    tile.row_block_count -= TILE_ROW_BLOCKS;
    if (tile.row_block_count <= 0) return;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
