// Takes a picture to linear light and filters it, with no frame of floats in between. A work-group
// decodes what its tile needs into local memory, in runs of four pixels, and filters it from there.
//   TILE_QUADS   the runs that local memory holds of each channel

typedef global const struct DecodeResampleArguments* Fusion;

// Neighbouring work-items are four or eight floats apart, and the gaps take them to different
// banks.
#define SPACED(index) ((index) + ((index) >> 5))
#define CHANNEL_FLOATS SPACED(4 * TILE_QUADS)

// Rusticl loses the pointers in an array of planes.
typedef struct {
  Plane first, second, third;
} Channels;

INLINE Plane channel_of(const Work* work, int c) {
  Conversion convert = (Conversion)work->pass;
  Plane plane = plane_of(work, &convert->sources[c], &convert->windows[c]);
  return TEXEL_0 ? plane : folded(plane, sizeof(SOURCE_TYPE));
}

// Two rows of both channels.
INLINE void sum_chroma(bool are_images, const Channels* from, Block across, int span, int2 rows,
                       float2 shares, Run* sums WITH_IMAGES) {
#define AT(plane, row)                                                                \
  read_sample(are_images ? (plane).form : kIntegers, &(plane), across.first + k, row, \
              (plane).offsets.x AND_IMAGES)
#define BETWEEN_ROWS(plane) (shares.x * AT(plane, rows.x) + shares.y * AT(plane, rows.y))
#pragma unroll 2
  for (int k = 0; k < span; ++k) {
    sums[0] += across.weights[k] * BETWEEN_ROWS(from->second);
    sums[1] += across.weights[k] * BETWEEN_ROWS(from->third);
  }
#undef AT
}

INLINE void read_chroma(const Work* work, const Channels* from, int x, int y,
                        Run* out WITH_IMAGES) {
  Fusion pass = (Fusion)work->pass;
  x -= pass->left, y -= pass->top;
  Block across = block_of(work->tables + pass->chroma_x_table, x >> 2);
  Block down = block_of(work->tables + pass->chroma_y_table, y >> 2);
  int skip = SKIP(down, y & 3);
  global const float* weights = (global const float*)(down.weights + skip) + (y & 3);
  float2 shares = (float2)(weights[0], down.taps > 1 ? weights[4] : 0.0f);
  int2 rows = down.first + skip + (int2)(0, down.taps - 1);
#define SUM(are_images) \
  sum_chroma(are_images, from, across, pass->chroma_x_span, rows, shares, out AND_IMAGES)
  if (TEXEL_0 && from->second.form >= kFirstImage) {
    SUM(true);
  } else {
    SUM(false);
  }
}

INLINE void decode_run(const Work* work, const Channels* from, int x, int y, Ints wanted,
                       Run* v WITH_IMAGES) {
  Fusion pass = (Fusion)work->pass;
  Run in[4] = {0.0f, 0.0f, 0.0f, 0.0f};
#define READ(plane) read_run(&(plane), x, y, (plane).offsets.x, wanted AND_IMAGES)
  in[0] = READ(from->first);
  if (pass->chroma_x_span != 0) {
    read_chroma(work, from, x, y, in + 1 AND_IMAGES);
  } else if (pass->convert.channels > 1) {
    in[1] = READ(from->second);
    in[2] = READ(from->third);
  }
  apply(&pass->convert, &pass->convert.matrix, in, v);
  decode(&pass->convert, work->tables, v);
}

// A rectangle as its begin and end along each axis. Its columns count runs from the left of what is
// decoded, as chroma's blocks do.
typedef struct {
  int2 runs, rows;
} Area;

INLINE Area held_by(Fusion pass, Tile tile) {
  int one_end = block_of(tile.y_table, tile.first_row_block).first;
  int other_end = block_of(tile.y_table, tile.first_row_block + tile.row_block_count - 1).first;
  Area held = {((int2)(tile.begin, tile.end + 3) - pass->left) >> 2,
               (int2)(min(one_end, other_end), max(one_end, other_end) + tile.y_span)};
  return held;
}

INLINE void decode_tile(const Work* work, Area held, local float* results WITH_IMAGES) {
  Fusion pass = (Fusion)work->pass;
  Channels from = {channel_of(work, 0), channel_of(work, 1), channel_of(work, 2)};
  int across = held.runs.y - held.runs.x;
#pragma unroll 1
  for (int item = get_local_id(0); item < across * (held.rows.y - held.rows.x);
       item += GROUP_SIZE) {
    int row = quotient(item, across), x = pass->left + 4 * (held.runs.x + item - row * across);
    Run v[4];
    decode_run(work, &from, x, held.rows.x + row, COLUMNS_FROM(x) < pass->right, v AND_IMAGES);
    FOR_EACH_COLOR(c) vstore4(v[c], 0, results + c * CHANNEL_FLOATS + SPACED(4 * item));
  }
}

// A work-item makes four outputs of a row, in every channel.
INLINE void filter_tile(const Work* work, Tile tile, Area held, local const float* results) {
  Fusion pass = (Fusion)work->pass;
  int pitch = 4 * (held.runs.y - held.runs.x);
#pragma unroll 1
  for (int item = get_local_id(0); item < tile.block_count * 4 * tile.row_block_count;
       item += GROUP_SIZE) {
    int row = quotient(item, tile.block_count);
    int index = tile.first_block + item - row * tile.block_count;
    Block across = block_of(tile.x_table, index);
    Block down = block_of(tile.y_table, tile.first_row_block + (row >> 2));
    int skip = SKIP(down, row & 3);
    global const float* shares = (global const float*)(down.weights + skip) + (row & 3);
    int at =
        (down.first + skip - held.rows.x) * pitch + across.first - pass->left - 4 * held.runs.x;
    float4 sums[3] = {0.0f, 0.0f, 0.0f};
#pragma unroll 1
    for (int k = 0; k < tile.x_span; ++k) {
      float columns[3] = {0.0f, 0.0f, 0.0f};
#pragma unroll 4
      for (int tap = 0; tap < down.taps; ++tap) {
        local const float* p = results + SPACED(at + k + tap * pitch);
        FOR_EACH_COLOR(c) columns[c] += shares[4 * tap] * p[c * CHANNEL_FLOATS];
      }
      FOR_EACH_COLOR(c) sums[c] += across.weights[k] * columns[c];
    }
#pragma unroll 1
    for (int c = 0; c < 3; ++c, sums[0] = sums[1], sums[1] = sums[2]) {
      Writer out = writer_of(work, c);
      out.plane.form = kFloats;
      float four[4] = {sums[0].x, sums[0].y, sums[0].z, sums[0].w};
      write_sums(&out, 4 * index, 4 * tile.first_row_block + row, false, four);
    }
  }
}

KERNEL(decode_resample) {
  BEGIN(work);
  Fusion pass = (Fusion)work.pass;
  Tile tile = tile_of(work.job, tables, work.tile);
  Area held = held_by(pass, tile);
  decode_tile(&work, held, (local float*)tile_memory AND_IMAGES);
  barrier(CLK_LOCAL_MEM_FENCE);
  filter_tile(&work, tile, held, (local float*)tile_memory);
}
