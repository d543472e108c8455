// How far a region covers a sample, from 0 to 1.

typedef global const struct CoverArguments* Covering;
typedef global const struct MaskPlace* Place;

// 1 where any part of the sample's cell is in the shape, falling to 0 across the feather.
INLINE Run outline_coverage(global const struct CoverJob* shape, Covering pass, int x, int y) {
  if (!shape->ellipse && pass->feather == 0.0f) return 1.0f;
  Run across = fabs((TO_RUN(COLUMNS_FROM(x)) + 0.5f) * pass->cell_width - shape->centre_x);
  float down = fabs((y + 0.5f) * pass->cell_height + pass->cell_top - shape->centre_y);
  across = fmax(across - (shape->ellipse ? 0.5f * pass->cell_width : shape->radius_x), 0.0f);
  down = fmax(down - (shape->ellipse ? 0.5f * pass->cell_height : shape->radius_y), 0.0f);
  Run outside = sqrt(across * across + down * down);
  if (shape->ellipse) {
    across /= shape->radius_x;
    down /= shape->radius_y;
    Run reach = across * across + down * down;
    // Division may be 2.5 ulp off, and a cell that just touches the ellipse is covered.
    outside = reach <= 1.000002f ? (Run)0.0f : outside * (1.0f - rsqrt(fmax(reach, 1.0f)));
  }
  return outside <= 0.0f ? (Run)1.0f : fmax(1.0f - outside / fmax(pass->feather, 1e-20f), 0.0f);
}

#define MASK_COLUMN(place, pixel) \
  clamp((place)->x + (pixel) * (place)->step_x, 0.0f, (place)->width - 1.0f)
#define MASK_ROW(place, pixel) \
  clamp((place)->y + (pixel) * (place)->step_y, 0.0f, (place)->height - 1.0f)

INLINE Run enlarged(global const uchar* cells, Place place, Run column, float row) {
  int top = row;
  global const uchar* upper = cells + top * place->width;
  global const uchar* lower = top + 1 < place->height ? upper + place->width : upper;
  // Oclgrind mishandles a scalar limit.
  Ints left = TO_INTS(column), right = min(left + 1, (Ints)(place->width - 1));
  Run corners[4];
  UNROLLED for (int i = 0; i < RUN; ++i) {
    FLOAT_AT(corners[0], i) = upper[INT_AT(left, i)];
    FLOAT_AT(corners[1], i) = lower[INT_AT(left, i)];
    FLOAT_AT(corners[2], i) = upper[INT_AT(right, i)];
    FLOAT_AT(corners[3], i) = lower[INT_AT(right, i)];
  }
  Run before = corners[0] + (row - top) * (corners[1] - corners[0]);
  Run after = corners[2] + (row - top) * (corners[3] - corners[2]);
  return before + (column - TO_RUN(left)) * (after - before);
}

// The one value of all the cells that these pixels draw on, or -1. Most runs lie far from an edge.
INLINE int common_cell(global const uchar* cells, Place place, int2 columns, int2 rows) {
  int left = MASK_COLUMN(place, columns.x), right = ceil(MASK_COLUMN(place, columns.y));
  int top = MASK_ROW(place, rows.x), bottom = ceil(MASK_ROW(place, rows.y));
  int first = cells[top * place->width + left], differences = 0;
#pragma unroll 1
  for (int y = top; y <= bottom; ++y) {
#if RUN == 1
#pragma unroll 1
#endif
    for (int x = left; x <= right; ++x) differences |= cells[y * place->width + x] ^ first;
  }
  return differences == 0 ? first : -1;
}

// The largest over the pixels that the sample serves, from 0 to 255.
INLINE Run mask_value(global const uint* tables, Place place, Covering pass, int x, int y) {
  global const uchar* cells = (global const uchar*)(tables + place->cells);
  int top = pass->first_row + y * pass->rows * pass->row_step;
  int bottom = top + (pass->rows - 1) * pass->row_step;
  // Only where there are several pixels, and they are neighbours.
  if (RUN == 1 ? pass->columns > 1 : RUN_STEP == 1) {
    int2 columns = (int2)(x * pass->columns, (x + RUN) * pass->columns - 1);
    int value = common_cell(cells, place, columns, (int2)(top, bottom));
    if (value >= 0) return value;
  }
  Run most = 0.0f;
#pragma unroll 1
  for (int row = top; row <= bottom; row += pass->row_step) {
#pragma unroll 1
    for (int i = 0; i < pass->columns; ++i) {
      Run pixels = TO_RUN(COLUMNS_FROM(x) * pass->columns + i);
      most = fmax(most, enlarged(cells, place, MASK_COLUMN(place, pixels), MASK_ROW(place, row)));
    }
  }
  return most;
}

// Inside a mask's area its feather is in its cells. Outside, it goes on falling from the edge's.
INLINE Run coverage(const Work* work, Job job, int x, int y) {
  Covering pass = (Covering)work->pass;
  Run covered = outline_coverage(&job->own.cover, pass, x, y);
  if (job->own.cover.mask == 0) return covered;
  Place place = (Place)((global const uint*)pass + job->own.cover.mask);
  Run lack = (255.0f - mask_value(work->tables, place, pass, x, y)) * (1.0f / 255.0f);
  // The product for a cell of 0 is a hair off 1.
  return lack < 0.999999f ? fmax(covered - lack, 0.0f) : (Run)0.0f;
}
