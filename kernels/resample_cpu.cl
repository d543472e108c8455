// Both axes of a separable filter in one launch, shaped for CPUs: one work-item takes a band of
// rows, and every sum is a float16.
//
// The vertical pass has 16 samples of a row in a vector. It stores them turned, so that the
// horizontal pass has one column of the band in a vector: 16 / LANES rows of LANES channels.
//   TILE_ROW_BLOCKS   the blocks of output rows in a band

#define FOR_EACH_OUTPUT(i) UNROLLED for (int i = 0; i < 4; ++i)

INLINE void sum_rows(int form, const Reader* in, int x, int end, Block block, int from, int to,
                     float16* sums WITH_IMAGES) {
  global const float* w = (global const float*)(block.weights + from);
  global const uchar* p = address_of(form, in, x, block.first + from);
  for (int k = from; k < to; ++k, w += 4, p += stride_of(form, in)) {
    float16 v = IS_WHOLE(form) ? load_line(form, in, p)
                               : gather_line(in, x, block.first + k, end AND_IMAGES);
    ACCUMULATE(sums, (float4)(w[0], w[1], w[2], w[3]), v);
  }
}

INLINE void sum_rows_sparsely(int form, const Reader* in, int x, Block block, float16* sums) {
  global const float* w = (global const float*)block.weights;
  global const uchar* p = address_of(form, in, x, block.first);
  ptrdiff_t stride = stride_of(form, in);
  for (int k = 0; k < block.taps; ++k, w += 4, p += stride) {
    FOR_EACH_OUTPUT(i) {
      sums[i] += w[4 * SKIP(block, i) + i] * load_line(form, in, p + SKIP(block, i) * stride);
    }
  }
}

// Filters the tile's columns for one block of rows, which is part `part` of each column.
INLINE void filter_columns(int form, const Reader* in, Tile tile, Block block,
                           local float16* columns, int part WITH_IMAGES) {
  int count = tile.end - tile.begin, span = tile.y_span;
#define SET_COLUMN(v, i) ((local JOIN(float, PART_WIDTH)*)(columns + x + (i)))[part] = (v)
#define ADD_TO_COLUMN(v, i) \
  (((local JOIN(float, PART_WIDTH)*)(columns + x + (i)))[part] += x + (i) >= next ? (v) : 0.0f)
  // The last line steps back, so as not to read past the row.
#define FOR_EACH_LINE(x)                                                          \
  for (int next = 0, x; x = max(0, min(next, count - LINE_PIXELS)), next < count; \
       next += LINE_PIXELS)
  if (IS_WHOLE(form) && ALPHA < 0 && is_sparse(block, span)) {
    FOR_EACH_LINE(x) {
      float16 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      sum_rows_sparsely(form, in, tile.begin + x, block, sums);
      STORE_TURNED(SET_COLUMN, float16, sums);
    }
    return;
  }
  for (int from = 0; from < span; from += kLongestPlainSum) {
    FOR_EACH_LINE(x) {
      float16 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      sum_rows(form, in, tile.begin + x, tile.end, block, from, min(from + kLongestPlainSum, span),
               sums AND_IMAGES);
      if (from == 0) {
        STORE_TURNED(SET_COLUMN, float16, sums);
      } else {
        STORE_TURNED(ADD_TO_COLUMN, float16, sums);
      }
    }
  }
}

COMPILED_ONCE void resample_tile(Work work, local float16* columns WITH_IMAGES) {
  int channel = take_channel(&work);
  Tile tile = tile_of(work.job, work.tables, work.tile);
  Reader in = reader_of(&work, channel);
  Writer out = writer_of(&work, channel);
  if (decimate(work.job, &in, &out, tile, (local float*)columns)) return;

    // A short band repeats its last block: stale values in unused lanes could be slow denormals.
#pragma unroll 1
  for (int part = 0; part < TILE_ROW_BLOCKS; ++part) {
    Block block =
        block_of(tile.y_table, tile.first_row_block + min(part, tile.row_block_count - 1));
#define BODY(form) filter_columns(form, &in, tile, block, columns, part AND_IMAGES)
    BODY_IN_FORM_OF(&in, tile.end - tile.begin)
  }

  for (int index = tile.first_block; index < tile.first_block + tile.block_count; ++index) {
    Block block = block_of(tile.x_table, index);
    global const float* w = (global const float*)block.weights;
    local const float16* from = columns + (block.first - tile.begin);
    float16 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    if (is_sparse(block, tile.x_span)) {
      for (int k = 0; k < block.taps; ++k, w += 4, ++from) {
        FOR_EACH_OUTPUT(i) sums[i] += w[4 * SKIP(block, i) + i] * from[SKIP(block, i)];
      }
    } else {
      for (int k = 0; k < tile.x_span; ++k, w += 4)
        ACCUMULATE(sums, (float4)(w[0], w[1], w[2], w[3]), from[k]);
    }
    write_sums(&out, 4 * index, 4 * tile.first_row_block, false, sums);
  }
}

KERNEL(resample) {
  BEGIN(work);
  resample_tile(work, tile_memory AND_IMAGES);
}
