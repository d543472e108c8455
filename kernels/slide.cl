// A box filter down the columns, at one cost for any radius. Its output is transposed, so two of
// these filter both axes.
//
// A work-group first sums its rows in cells of CELL_ROWS. As many outputs then share the cells in
// the middle of their boxes, and add what lies above and below row by row. Nothing is subtracted:
// what a running sum leaves of an opaque pixel would outweigh every transparent one.
//   SLIDE_LINES   side by side in a work-group
//   CELLS_HELD    of each line, in local memory

#define ROWS_AT_ONCE (LINE_PIXELS > 1 ? 1 : 8)
#define FOR_EACH_ROW(i) UNROLLED for (int i = 0; i < CELL_ROWS; ++i)

// One cell, from `top` on. Rows that no wanted output needs may lie outside the source.
INLINE void read_rows(const Reader* in, Job job, int x, int top, Line* v WITH_IMAGES) {
  global const struct SlideJob* slide = &job->own.slide;
  int period = 2 * slide->length;
  int phase = (top % period + period) % period;
#pragma unroll 1
  for (int done = 0; done < CELL_ROWS; done += ROWS_AT_ONCE) {
    int rows[ROWS_AT_ONCE];
    UNROLLED for (int i = 0; i < ROWS_AT_ONCE; ++i) {
      rows[i] = clamp(min(phase, period - 1 - phase), slide->first_row, slide->end_row - 1);
      phase = phase + 1 == period ? 0 : phase + 1;
    }
    // A GPU keeps an array in registers only if every index is a constant.
    Line* fresh = v + (LINE_PIXELS > 1 ? done : CELL_ROWS - ROWS_AT_ONCE);
    if (LINE_PIXELS == 1)
      UNROLLED for (int i = ROWS_AT_ONCE; i < CELL_ROWS; ++i) v[i - ROWS_AT_ONCE] = v[i];
#define BODY(form)                                           \
  UNROLLED for (int i = 0; i < ROWS_AT_ONCE; ++i) fresh[i] = \
      read_line(form, in, x, rows[i], job->right AND_IMAGES)
    BODY_IN_FORM_OF(in, job->right - x)
  }
}

INLINE void sum_cell(const Line* v, int part, local Line* whole_sum, local Line* part_sum) {
  Line sum = 0.0f, partial = 0.0f;
  FOR_EACH_ROW(i) {
    if (i == part) partial = sum;
    sum += v[i];
  }
  *whole_sum = sum;
  *part_sum = partial;
}

// What each output's box has above the shared cells, or below them. Above comes first.
INLINE void add_ends(const Line* v, bool below, float end_weight, Line* sums) {
  Line sum = 0.0f;
  if (below) {
    FOR_EACH_ROW(i) {
      sums[i] = sums[i] + sum + end_weight * v[i];
      sum += v[i];
    }
  } else {
    Line above[CELL_ROWS];
    FOR_EACH_ROW(i) {
      above[CELL_ROWS - 1 - i] = sum + end_weight * v[CELL_ROWS - 1 - i];
      sum += v[CELL_ROWS - 1 - i];
    }
    // If the branches ended on different items, AMD's compiler would keep those in memory.
    FOR_EACH_ROW(i) sums[i] = above[i];
  }
}

INLINE void write_means(const Writer* out, int x, int y, Line* ends, Line middle, float scale) {
#pragma unroll 1
  for (int row = 0; row < CELL_ROWS; row += 4) {
    Line means[4];
    UNROLLED for (int i = 0; i < 4; ++i) means[i] = (ends[i] + middle) * scale;
    write_sums(out, x, y + row, true, means);
    UNROLLED for (int i = 0; i < CELL_ROWS - 4; ++i) ends[i] = ends[i + 4];
  }
}

KERNEL(slide) {
  BEGIN(work);
  int channel = take_channel(&work);
  Reader in = reader_of(&work, channel);
  Job job = work.job;
  int radius = job->own.slide.radius;
  float end_weight = job->own.slide.end_weight;
  int down = (uint)work.tile / job->tiles_across, line = get_local_id(0) % SLIDE_LINES;
  int x = job->left + ((work.tile - down * job->tiles_across) * SLIDE_LINES + line) * LINE_PIXELS;
  int top = (job->top & -4) + down * job->tile_height * CELL_ROWS;
  int groups = min(job->tile_height, (job->bottom - top + CELL_ROWS - 1) / CELL_ROWS);
  // Between the rows above and those below lie so many whole cells, and a part of the next.
  int whole = (2 * radius + 2) / CELL_ROWS - 1, part = (2 * radius + 2) % CELL_ROWS;
  local Line* cells = (local Line*)tile_memory + line;
  local Line* parts = cells + CELLS_HELD * SLIDE_LINES;
  int first = get_local_id(0) / SLIDE_LINES;
  if (x >= job->right) first = CELLS_HELD;
  Line v[CELL_ROWS];
  FOR_EACH_ROW(i) v[i] = 0.0f;

  // A cell takes one read and a group of outputs two. They share a loop, because each place that
  // reads adds a third to the time that this takes to build. With more lanes, AMD's compiler would
  // then run out of registers, and a CPU would be a tenth slower.
#if LANES > 1 || GROUP_SIZE == 1
#pragma unroll
#else
#pragma unroll 1
#endif
  for (int reads = 1; reads <= 2; ++reads) {
    int count = reads == 1 ? groups + whole : groups;
#pragma unroll 1
    for (int index = first; index < count; index += GROUP_SIZE / SLIDE_LINES) {
      int y = top + index * CELL_ROWS;
      Line sums[CELL_ROWS];
      FOR_EACH_ROW(i) sums[i] = 0.0f;
#pragma unroll 1
      for (int below = 0; below < reads; ++below) {
        int from = below ? y + radius + 1 : y - radius - 1 + (reads == 1 ? CELL_ROWS : 0);
        read_rows(&in, job, x, from, v AND_IMAGES);
        if (reads == 1) {
          sum_cell(v, part, cells + index * SLIDE_LINES, parts + index * SLIDE_LINES);
        } else {
          add_ends(v, below, end_weight, sums);
        }
      }
      if (reads == 1) continue;
      Line middle = parts[(index + whole) * SLIDE_LINES];
#pragma unroll 2
      for (int cell = index; cell < index + whole; ++cell) middle += cells[cell * SLIDE_LINES];
      Writer out = writer_of(&work, channel);
      write_means(&out, x, y, sums, middle, 1.0f / (2 * radius + 1 + 2 * end_weight));
    }
#if GROUP_SIZE > 1
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
}
