// Both axes of a separable filter in one launch, shaped for GPUs: a work-group filters its tile
// vertically into local memory, then horizontally out of it.

#if SOURCE_CHANNELS == 1
typedef float stored_pixel;
#define NARROW(v) (v).x
#define WIDEN(v) (float4)(v)
#elif SOURCE_CHANNELS == 2
typedef float2 stored_pixel;
#define NARROW(v) (v).xy
#define WIDEN(v) (v).xyxx
#else
typedef float4 stored_pixel;
#define NARROW(v) (v)
#define WIDEN(v) (v)
#endif

#define TILE_ROWS (4 * TILE_ROW_BLOCKS)
// Odd, so that work-items on neighbouring rows meet different banks.
#define LOCAL_PITCH (TILE_COLUMNS | 1)

// Loading a weight costs as much as loading a pixel, so each serves LINES columns, or rows.
#define FOR_EACH_LINE(i) _Pragma("unroll") for (int i = 0; i < LINES; ++i)
#define COLUMN_ITEMS ((TILE_COLUMNS + LINES - 1) / LINES)
#define ROW_ITEMS (TILE_ROWS / LINES)

// Filters `count` columns from `start` on, for every row of the tile.
INLINE void filter_columns(SOURCE source, const Pass* pass, Window window, Tile tile, int start,
                           int count, local stored_pixel* rows, bool is_long) {
#pragma unroll 1
  for (uint item = get_local_id(0); item < COLUMN_ITEMS * tile.row_block_count;
       item += GROUP_SIZE) {
    int column = item % COLUMN_ITEMS, row_block = item / COLUMN_ITEMS;
    if (column >= count) continue;
    Block block = block_of(tile.y_table, tile.first_row_block + row_block);
    int x[LINES];
    stored_pixel anchors[LINES], sums[LINES][4];
    FOR_EACH_LINE(i) {
      x[i] = start + min(column + i * COLUMN_ITEMS, count - 1);
      anchors[i] = sums[i][0] = sums[i][1] = sums[i][2] = sums[i][3] = 0.0f;
      if (is_long && NEEDS_ANCHOR(tile.y_span))
        anchors[i] = NARROW(read_weighted(source, pass, window, x[i], block.first));
    }
#pragma unroll 6
    for (int k = 0; k < tile.y_span; ++k) {
      float4 weights = block.weights[k];
      FOR_EACH_LINE(i) {
        stored_pixel v = NARROW(read_weighted(source, pass, window, x[i], block.first + k));
        if (is_long) v -= anchors[i];
        ACCUMULATE(sums[i], weights, v);
      }
    }
    FOR_EACH_LINE(i) {
      if (column + i * COLUMN_ITEMS >= count) break;
      local stored_pixel* top = rows + 4 * row_block * LOCAL_PITCH + column + i * COLUMN_ITEMS;
#pragma unroll
      for (int row = 0; row < 4; ++row)
        top[row * LOCAL_PITCH] = is_long ? sums[i][row] + anchors[i] : sums[i][row];
    }
  }
}

INLINE void write_block(TARGET target, const Pass* pass, global const Job* job, int x, int y,
                        const float4* v) {
#if TARGET_DENSE
  global TARGET_TYPE* p = target + sample_index(target_window(job, pass), TARGET_STEP, x, y);
  bool aligned = (size_t)p % (4 * TARGET_CHANNELS * sizeof(TARGET_TYPE)) == 0;
  if (aligned && !TRANSPOSED && x >= job->left && x + 4 <= job->right) {
    target4 a = round_pixel(v[0], pass, x, y), b = round_pixel(v[1], pass, x + 1, y);
    target4 c = round_pixel(v[2], pass, x + 2, y), d = round_pixel(v[3], pass, x + 3, y);
#if TARGET_CHANNELS == 1
    *(global target4*)p = (target4)(a.x, b.x, c.x, d.x);
#elif TARGET_CHANNELS == 2
    *(global JOIN(TARGET_TYPE, 8)*)p = (JOIN(TARGET_TYPE, 8))(a.xy, b.xy, c.xy, d.xy);
#elif TARGET_BITS == 8
    *(global uint4*)p = (uint4)(as_uint(a), as_uint(b), as_uint(c), as_uint(d));
#else
    *(global JOIN(TARGET_TYPE, 16)*)p = (JOIN(TARGET_TYPE, 16))(a, b, c, d);
#endif
    return;
  }
#endif
#pragma unroll
  for (int i = 0; i < 4; ++i) write_resampled(target, pass, job, x + i, y, v[i]);
}

INLINE void finish_block(TARGET target, const Pass* pass, global const Job* job, int index, int y,
                         const stored_pixel* sums) {
  float4 finished[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) finished[i] = finish_sum(WIDEN(sums[i]), pass);
  write_block(target, pass, job, 4 * index, y, finished);
}

KERNEL(resample) {
  local stored_pixel* rows = (local stored_pixel*)tile_memory;
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  if (get_group_id(0) >= job->tile_count) return;
  Tile tile = tile_of(job, tables, get_group_id(0));
  filter_columns(source, pass, source_window(job, pass), tile, tile.begin, tile.end - tile.begin,
                 rows, false);
  barrier(CLK_LOCAL_MEM_FENCE);

  int row = get_local_id(0) % ROW_ITEMS, last_row = 4 * tile.row_block_count - 1;
#pragma unroll 1
  for (int index = get_local_id(0) / ROW_ITEMS; index < tile.block_count;
       index += GROUP_SIZE / ROW_ITEMS) {
    Block block = block_of(tile.x_table, tile.first_block + index);
    local const stored_pixel* lines[LINES];
    stored_pixel sums[LINES][4];
    FOR_EACH_LINE(i) {
      lines[i] =
          rows + min(row + i * ROW_ITEMS, last_row) * LOCAL_PITCH + (block.first - tile.begin);
      sums[i][0] = sums[i][1] = sums[i][2] = sums[i][3] = 0.0f;
    }
#pragma unroll 6
    for (int k = 0; k < tile.x_span; ++k) {
      float4 weights = block.weights[k];
      FOR_EACH_LINE(i) ACCUMULATE(sums[i], weights, lines[i][k]);
    }
    FOR_EACH_LINE(i) {
      int y = 4 * tile.first_row_block + row + i * ROW_ITEMS;
      if (y >= job->top && y < job->bottom)
        finish_block(target, pass, job, tile.first_block + index, y, sums[i]);
    }
  }
}

// For sums that need an anchor, or more columns than local memory holds. It is a kernel apart
// because what it carries from turn to turn would double the other's registers.
KERNEL(resample_long) {
  local stored_pixel* rows = (local stored_pixel*)tile_memory;
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  if (get_group_id(0) >= job->tile_count) return;
  Tile tile = tile_of(job, tables, get_group_id(0));
  int row = get_local_id(0) % TILE_ROWS, y = 4 * tile.first_row_block + row;
  local const stored_pixel* line = rows + row * LOCAL_PITCH;

  stored_pixel sums[4], anchor;
  for (int start = tile.begin; start < tile.end; start += TILE_COLUMNS) {
    int count = min(TILE_COLUMNS, tile.end - start);
    filter_columns(source, pass, source_window(job, pass), tile, start, count, rows, true);
    barrier(CLK_LOCAL_MEM_FENCE);
    int blocks = y >= job->top && y < job->bottom ? tile.block_count : 0;
    for (int i = get_local_id(0) / TILE_ROWS; i < blocks; i += GROUP_SIZE / TILE_ROWS) {
      if (start == tile.begin) {
        sums[0] = sums[1] = sums[2] = sums[3] = 0.0f;
        anchor = NEEDS_ANCHOR(tile.x_span) ? line[0] : 0.0f;
      }
      Block block = block_of(tile.x_table, tile.first_block + i);
      int shift = block.first - start;
      for (int k = max(0, -shift); k < min(tile.x_span, count - shift); ++k) {
        float4 weights = block.weights[k];
        ACCUMULATE(sums, weights, line[shift + k] - anchor);
      }
      if (start + count == tile.end) {
        sums[0] += anchor, sums[1] += anchor, sums[2] += anchor, sums[3] += anchor;
        finish_block(target, pass, job, tile.first_block + i, y, sums);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
