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
#define COLUMN_SLOTS ((TILE_COLUMNS + 31) / 32 * 32)

INLINE void filter_column(SOURCE source, const Pass* pass, Window window, int x, Block block,
                          int span, local stored_pixel* column) {
  stored_pixel anchor = 0.0f;
  if (NEEDS_ANCHOR(span)) anchor = NARROW(read_weighted(source, pass, window, x, block.first));
  stored_pixel sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
#pragma unroll 4
  for (int k = 0; k < span; ++k) {
    stored_pixel v = NARROW(read_weighted(source, pass, window, x, block.first + k));
    if (SOURCE_BITS > 8) v -= anchor;
    float4 weights = block.weights[k];
    ACCUMULATE(sums, weights, v);
  }
#pragma unroll
  for (int row = 0; row < 4; ++row)
    column[row * LOCAL_PITCH] = SOURCE_BITS > 8 ? sums[row] + anchor : sums[row];
}

INLINE void write_block(TARGET target, const Pass* pass, global const Job* job, int x, int y,
                        const float4* v) {
#if TARGET_DENSE
  global TARGET_TYPE* p = target + sample_index(target_window(job, pass), TARGET_STEP, x, y);
  bool aligned = (size_t)p % (4 * TARGET_CHANNELS * sizeof(TARGET_TYPE)) == 0;
  if (aligned && !job->transposed && x >= job->left && x + 4 <= job->right) {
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

KERNEL(resample) {
  local stored_pixel rows[TILE_ROWS * LOCAL_PITCH];
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  if (get_group_id(0) >= job->tile_count) return;
  Tile tile = tile_of(job, tables, get_group_id(0));
  Window window = source_window(job, pass);

  stored_pixel sums[4], anchor;
  for (int start = tile.begin; start < tile.end; start += TILE_COLUMNS) {
    int count = min(TILE_COLUMNS, tile.end - start);
    if (start != tile.begin) barrier(CLK_LOCAL_MEM_FENCE);
    for (uint item = get_local_id(0); item < COLUMN_SLOTS * tile.row_block_count;
         item += GROUP_SIZE) {
      int column = item % COLUMN_SLOTS, row_block = item / COLUMN_SLOTS;
      if (column < count)
        filter_column(source, pass, window, start + column,
                      block_of(tile.y_table, tile.first_row_block + row_block), tile.y_span,
                      rows + 4 * row_block * LOCAL_PITCH + column);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint item = get_local_id(0); item < TILE_ROWS * tile.block_count; item += GROUP_SIZE) {
      int row = item % TILE_ROWS, index = tile.first_block + item / TILE_ROWS;
      int y = 4 * tile.first_row_block + row;
      if (y < job->top || y >= job->bottom) continue;
      local const stored_pixel* line = rows + row * LOCAL_PITCH;
      if (start == tile.begin) {
        sums[0] = sums[1] = sums[2] = sums[3] = 0.0f;
        anchor = NEEDS_ANCHOR(tile.x_span) ? line[0] : 0.0f;
      }
      Block block = block_of(tile.x_table, index);
      int shift = block.first - start;
      int last = min(tile.x_span, count - shift);
#pragma unroll 4
      for (int k = max(0, -shift); k < last; ++k) {
        stored_pixel v = line[shift + k];
        if (SOURCE_BITS > 8) v -= anchor;
        float4 weights = block.weights[k];
        ACCUMULATE(sums, weights, v);
      }
      if (start + count == tile.end) {
        float4 finished[4];
#pragma unroll
        for (int i = 0; i < 4; ++i)
          finished[i] = finish_sum(WIDEN(SOURCE_BITS > 8 ? sums[i] + anchor : sums[i]), pass);
        write_block(target, pass, job, 4 * index, y, finished);
      }
    }
  }
}
