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

#pragma unroll 1
  for (int cell = first; cell < groups + whole; cell += GROUP_SIZE / SLIDE_LINES) {
    read_rows(&in, job, x, top - radius - 1 + (cell + 1) * CELL_ROWS, v AND_IMAGES);
    Line sum = 0.0f, partial = 0.0f;
    FOR_EACH_ROW(i) {
      if (i == part) partial = sum;
      sum += v[i];
    }
    cells[cell * SLIDE_LINES] = sum;
    parts[cell * SLIDE_LINES] = partial;
  }
#if GROUP_SIZE > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  Writer out = writer_of(&work, channel);
  float scale = 1.0f / (2 * radius + 1 + 2 * end_weight);
#pragma unroll 1
  for (int group = first; group < groups; group += GROUP_SIZE / SLIDE_LINES) {
    int y = top + group * CELL_ROWS;
    Line middle = parts[(group + whole) * SLIDE_LINES], sums[CELL_ROWS];
    for (int cell = group; cell < group + whole; ++cell) middle += cells[cell * SLIDE_LINES];
#pragma unroll 1
    for (int below = 0; below < 2; ++below) {
      read_rows(&in, job, x, below ? y + radius + 1 : y - radius - 1, v AND_IMAGES);
      Line sum = 0.0f;
      if (below) {
        FOR_EACH_ROW(i) {
          sums[i] = (sums[i] + sum + end_weight * v[i] + middle) * scale;
          sum += v[i];
        }
      } else {
        FOR_EACH_ROW(i) {
          sums[CELL_ROWS - 1 - i] = sum + end_weight * v[CELL_ROWS - 1 - i];
          sum += v[CELL_ROWS - 1 - i];
        }
      }
    }
#pragma unroll 1
    for (int row = 0; row < CELL_ROWS; row += 4) {
      write_sums(&out, x, y + row, true, sums);
      UNROLLED for (int i = 0; i < CELL_ROWS - 4; ++i) sums[i] = sums[i + 4];
    }
  }
}
