// A CPU's fast path through resample, for short filters that shrink a row by a factor of 2, 3 or 4.
// Neighbouring outputs then have the same taps, so a vector can hold 16 samples of one row in both
// passes. Nothing has to be turned, and one row at a time stays in the nearest cache.

enum { kLargestFactor = 4, kStripLines = 4, kStripSamples = 16 * kStripLines };

// A strip is the lines that are summed at once. The last one steps back, so as not to pass the row.
#define FOR_EACH_STRIP(x, samples)                                                \
  for (int next = 0, x; x = min(next, (samples)-kStripSamples), next < (samples); \
       next += kStripSamples)
#define FOR_EACH_LINE_OF_STRIP(i) UNROLLED for (int i = 0; i < kStripLines; ++i)
// The bound is fixed, because PoCL unrolls loops before it knows `factor`.
#define FOR_EACH_PHASE(i) UNROLLED for (int i = 0; i < kLargestFactor; ++i) if (i < factor)

// One output's part of a block. Its weights lie four floats apart.
typedef struct {
  int first, count;
  global const float* weights;
} Taps;

INLINE Taps taps_of(global const uint* table, int output) {
  Block block = block_of(table, output >> 2);
  int skip = SKIP(block, output & 3);
  Taps taps = {block.first + skip, block.taps,
               (global const float*)(block.weights + skip) + (output & 3)};
  return taps;
}

// Sums the tile's source rows into one, and prefetches those that lie `ahead` rows further down.
INLINE void sum_down(int form, const Reader* in, Tile tile, Taps taps, int ahead,
                     local float* row) {
  global const uchar* top = address_of(form, in, tile.begin, taps.first);
  ptrdiff_t stride = stride_of(form, in);
  int bytes = form == kWholeFloats ? 4 : SOURCE_BITS / 8;
  FOR_EACH_STRIP(x, (tile.end - tile.begin) * LANES) {
    Line sums[kStripLines] = {0.0f, 0.0f, 0.0f, 0.0f};
    global const uchar* p = top + x * bytes;
#pragma unroll 1
    for (int k = 0; k < taps.count; ++k, p += stride) {
      PREFETCH(p + ahead * stride);
      FOR_EACH_LINE_OF_STRIP(i) {
        sums[i] += taps.weights[4 * k] * load_line(form, in, p + 16 * i * bytes);
      }
    }
    FOR_EACH_LINE_OF_STRIP(i)((local UnalignedFloats*)(row + x))[i] = sums[i];
  }
}

// Takes every `factor`th pixel of `factor` lines, from pixel `phase` on.
INLINE Line phase_of(int factor, int phase, const Line* lines) {
  int16 wanted = (LINE_INDICES / LANES * factor + phase) * LANES + LINE_INDICES % LANES;
  Line line = lines[0];
  FOR_EACH_PHASE(i) {
    if (i == 0) continue;
    int16 kept = i == 1 ? wanted % 16 : LINE_INDICES;
    line = shuffle2(line, lines[i], as_uint16(wanted / 16 == i ? 16 + wanted % 16 : kept));
  }
  return line;
}

// Takes `factor` taps at a time. Those past the last weigh 0, if they are a block's first output's.
INLINE void sum_along(int factor, local const float* p, Taps taps, Line* sums) {
#pragma unroll 1
  for (int k = 0; k < taps.count; k += factor, p += factor * LANES) {
    FOR_EACH_LINE_OF_STRIP(i) {
      Line lines[kLargestFactor];
      FOR_EACH_PHASE(j) lines[j] = ((local const UnalignedFloats*)p)[i * factor + j];
      FOR_EACH_PHASE(j) sums[i] += taps.weights[4 * (k + j)] * phase_of(factor, j, lines);
    }
  }
}

INLINE bool can_write_strips(const Writer* out) {
  bool is_planar_pair = LANES == 2 && out->plane.form == kFloats && out->plane.step == 1;
  return !out->transposed && (out->is_whole || is_planar_pair);
}

INLINE void write_strip(const Writer* out, int x, int y, Line* v) {
  const Plane* to = &out->plane;
  FOR_EACH_LINE_OF_STRIP(i) v[i] = finish_line(out, v[i]);
  if (to->form == kIntegers) {
    global TargetLine* p = (global TargetLine*)PIXEL_AT(TARGET_TYPE, to, x, y);
    FOR_EACH_LINE_OF_STRIP(i) {
      float16 threshold = ROUNDING;
      if (out->dither) threshold = THRESHOLD(16, true, x + (16 * i + LINE_INDICES) / LANES, y);
      p[i] = AS_TARGET(16, CODES(16, v[i] + threshold, to));
    }
    return;
  }
  global float* p = PIXEL_AT(float, to, x, y) + (LANES == 1 ? to->offsets.x : 0);
  if (out->is_whole) {
    FOR_EACH_LINE_OF_STRIP(i)((global UnalignedFloats*)p)[i] = v[i];
  } else if (LANES == 2) {
    FOR_EACH_LINE_OF_STRIP(i) {
      vstore8(v[i].even, i, p + to->offsets.x);
      vstore8(v[i].odd, i, p + to->offsets.y);
    }
  }
}

// For an output at the picture's edge, which has taps of its own.
INLINE void filter_edge_pixel(const Writer* out, Tile tile, int x, int y, local const Pixel* row) {
  Taps taps = taps_of(tile.x_table, x);
  Pixel sum = 0.0f;
#pragma unroll 1
  for (int k = 0; k < taps.count; ++k)
    sum += taps.weights[4 * k] * row[taps.first - tile.begin + k];
  Line line = finish_line(out, REPEAT(sum));
  write_pixel(out, x, y, *(const Pixel*)&line);
}

// Returns false, having done nothing, for a tile that does not suit it.
INLINE bool decimate(Job job, const Reader* in, const Writer* out, Tile tile, local float* row) {
  global const struct FilterJob* filter = &job->own.filter;
  int factor = filter->factor;
  int left = max(job->left, 4 * tile.first_block);
  int right = min(job->right, 4 * (tile.first_block + tile.block_count));
  int begin = max(left, filter->decimated_left), end = min(right, filter->decimated_right);
  if ((end - begin) * LANES < kStripSamples || factor > kLargestFactor) return false;
  if (!IS_WHOLE(in->plane.form) || !can_write_strips(out)) return false;
  // Long filters do better where four outputs share each load.
  int middle = (begin + end) / 2 & -4;
  if (!is_sparse(block_of(tile.x_table, middle / 4), tile.x_span) ||
      !is_sparse(block_of(tile.y_table, tile.first_row_block), tile.y_span)) {
    return false;
  }

  Taps along = taps_of(tile.x_table, middle);
  local const float* first = row + (along.first - (middle - begin) * factor - tile.begin) * LANES;
  // The taps that weigh 0 can lie past the row, and must not meet a NaN there.
  *(local UnalignedFloats*)(row + (tile.end - tile.begin) * LANES) = 0.0f;
  int bottom = min(job->bottom, 4 * (tile.first_row_block + tile.row_block_count));
  for (int y = max(job->top, 4 * tile.first_row_block); y < bottom; ++y) {
    Taps down = taps_of(tile.y_table, y);
    int ahead = taps_of(tile.y_table, min(y + 1, job->bottom - 1)).first - down.first;
    if (in->plane.form == kWholeFloats) {
      sum_down(kWholeFloats, in, tile, down, ahead, row);
    } else {
      sum_down(kWholeIntegers, in, tile, down, ahead, row);
    }
    FOR_EACH_STRIP(x, (end - begin) * LANES) {
      Line sums[kStripLines] = {0.0f, 0.0f, 0.0f, 0.0f};
      if (factor == 2) sum_along(2, first + 2 * x, along, sums);
      if (factor == 3) sum_along(3, first + 3 * x, along, sums);
      if (factor == 4) sum_along(4, first + 4 * x, along, sums);
      write_strip(out, begin + (uint)x / LANES, y, sums);
    }
#pragma unroll 1
    for (int x = left; x = x == begin ? end : x, x < right; ++x)
      filter_edge_pixel(out, tile, x, y, (local const Pixel*)row);
  }
  return true;
}
