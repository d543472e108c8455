// Where a work-group's tile lies in a resampling job, and how its weight tables read.
//
// A table holds the outputs of one axis in blocks of four. A block is the index of its first source
// sample and `span` float4s: what each source sample gives to the four outputs. So a sample is
// loaded once for four outputs, and edges, flips and siting are already in the weights.

typedef struct {
  int first;
  global const float4* weights;
  // Each output's weights are 0 but for `taps` in a row, after so many: a byte for each output.
  uint skips;
  int taps;
} Block;

INLINE Block block_of(global const uint* table, int index) {
  int4 header = ((global const int4*)table)[index];
  Block block = {header.x, (global const float4*)table + header.y, header.z, header.w};
  return block;
}

// When shrinking, most of a block is zeros, and loading a sample twice costs less than they do.
INLINE bool is_sparse(Block block, int span) {
  return 2 * block.taps <= span;
}

#define SKIP(block, i) (ptrdiff_t)((block).skips >> 8 * (i)&255)

typedef struct {
  global const uint *x_table, *y_table;
  int x_span, y_span;
  int first_block, block_count;
  int first_row_block, row_block_count;
  int begin, end;  // the source columns
} Tile;

INLINE Tile tile_of(Job job, global const uint* tables, int index) {
  Tile tile;
  tile.x_table = tables + job->own.filter.x_table;
  tile.y_table = tables + job->own.filter.y_table;
  tile.x_span = job->own.filter.x_span;
  tile.y_span = job->own.filter.y_span;
  int down = (uint)index / job->tiles_across;
  tile.first_block = (job->left >> 2) + (index - down * job->tiles_across) * job->tile_width;
  tile.block_count = min(job->tile_width, ((job->right + 3) >> 2) - tile.first_block);
  tile.first_row_block = (job->top >> 2) + down * job->tile_height;
  tile.row_block_count = min(job->tile_height, ((job->bottom + 3) >> 2) - tile.first_row_block);
  int one_end = block_of(tile.x_table, tile.first_block).first;
  int other_end = block_of(tile.x_table, tile.first_block + tile.block_count - 1).first;
  tile.begin = min(one_end, other_end);
  tile.end = max(one_end, other_end) + tile.x_span;
  return tile;
}

// Of numbers far below 2^22. Dividing integers takes a GPU twenty instructions.
INLINE int quotient(int dividend, int divisor) {
  return (dividend + 0.5f) * (1.0f / divisor);
}

#define ACCUMULATE(sums, weights, value) \
  do {                                   \
    sums[0] += (weights).x * (value);    \
    sums[1] += (weights).y * (value);    \
    sums[2] += (weights).z * (value);    \
    sums[3] += (weights).w * (value);    \
  } while (0)
