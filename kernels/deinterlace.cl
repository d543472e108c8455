// Makes a whole plane from one field, as Deinterlace in plugin/plan/plan.hpp describes. Row j of a
// job is the field's own row j, and the missing row beside it. The results are exact.

typedef global const struct DeinterlaceArguments* Weaving;
typedef global const SOURCE_TYPE* Row;

// A GPU takes one sample at a time. A CPU takes whole runs, and single ones at the ends of a row.
#define DISTANCE(a, b) max((a) - (b), (b) - (a))

typedef struct {
  int x, width, shift, max;
  bool is_inside;  // no load reaches past an end of the row
} Place;

INLINE Ints load(Row row, Place at, int across) {
  Ints samples;
#if RUN == 16
  if (at.is_inside) {
    samples = TO_INTS(vload16(0, row + at.x + across));
  } else
#endif
    FOR_EACH_OF_RUN(i)((int*)&samples)[i] = row[clamp(at.x + i + across, 0, at.width - 1)];
  return SOURCE_BITS == 8 ? samples : samples >> at.shift & at.max;
}

INLINE void store(global TARGET_TYPE* row, Place at, Ints samples) {
  if (TARGET_BITS > 8) samples <<= at.shift;
#if RUN == 16
  if (at.is_inside) {
    vstore16(JOIN(JOIN(convert_, TARGET_TYPE), 16)(samples), 0, row + at.x);
    return;
  }
#endif
  FOR_EACH_OF_RUN(i) if (at.x + i < at.width) row[at.x + i] = INT_AT(samples, i);
}

// Rows above and below the missing one. The fields before and after have that row, and the ones
// beyond those have the field's own.
typedef struct {
  Row own[4];                // 3 and 1 above, 1 and 3 below
  Row before[5], after[5];   // from 4 above to 4 below
  bool is_at_edge;           // the picture has no row 2 above, or none 2 below
  Row earlier[2], later[2];  // 1 above and 1 below
} Rows;

INLINE Ints cubic(const Rows* rows, Place at, Ints nearest) {
  return (5077 * nearest - 981 * (load(rows->own[0], at, 0) + load(rows->own[3], at, 0))) >> 13;
}

// The mean of the two samples on the line, of five slopes, along which the rows are most alike.
// Near the ends of a row, the line is upright.
INLINE Ints along_edges(const Rows* rows, Place at, int step) {
  Ints above[7], below[7];
  UNROLLED for (int i = 0; i < 7; ++i) {
    above[i] = load(rows->own[1], at, (i - 3) * step);
    below[i] = load(rows->own[2], at, (i - 3) * step);
  }
#define SCORE(j)                                                                 \
  (DISTANCE(above[2 + j], below[2 - j]) + DISTANCE(above[3 + j], below[3 - j]) + \
   DISTANCE(above[4 + j], below[4 - j]))
  Ints best = SCORE(0) - 1, sum = above[3] + below[3];
  UNROLLED for (int side = -1; side <= 1; side += 2) {
    // A flatter slope counts only if the steeper one was better too.
    Ints is_better = COLUMNS_FROM(at.x) >= 3 * step && COLUMNS_FROM(at.x) < at.width - 3 * step;
    UNROLLED for (int j = side; j != 3 * side; j += side) {
      is_better = is_better && SCORE(j) < best;
      best = is_better ? SCORE(j) : best;
      sum = is_better ? above[3 + j] + below[3 - j] : sum;
    }
  }
  return sum >> 1;
}

INLINE Ints interpolate(int method, Weaving pass, const Rows* rows, Place at) {
  Ints above = load(rows->own[1], at, 0), below = load(rows->own[2], at, 0);
  if (method == kLinear) return (above + below + 1) >> 1;
  if (method == kCubic) return clamp(cubic(rows, at, above + below), (Ints)0, (Ints)at.max);

    // The result stays within `room` of the mean of the fields before and after.
#define BOTH(i) (load(rows->before[i], at, 0) + load(rows->after[i], at, 0))
#define MOTION(field) \
  (DISTANCE(load(rows->field[0], at, 0), above) + DISTANCE(load(rows->field[1], at, 0), below))
  Ints level = BOTH(2), mean = level >> 1, up = BOTH(1), down = BOTH(3);
  Ints change = DISTANCE(load(rows->before[2], at, 0), load(rows->after[2], at, 0));
  Ints motion = max(change, max(MOTION(earlier), MOTION(later))) >> 1;
  // Rows that zigzag are combed, and get more room. NVIDIA's compiler for the H100 and H200 gets
  // this wrong in integers.
  Run near[2] = {TO_RUN(mean - above), TO_RUN(mean - below)};
  Run far[2] = {TO_RUN((up >> 1) - above), TO_RUN((down >> 1) - below)};
  Run highest = fmax(fmax(near[0], near[1]), fmin(far[0], far[1]));
  Run lowest = fmin(fmin(near[0], near[1]), fmax(far[0], far[1]));
  Ints room = rows->is_at_edge ? motion : max(motion, TO_INTS(fmax(lowest, -highest))), guess;
  if (method == kBwdif) {
    Ints outer = load(rows->own[0], at, 0) + load(rows->own[3], at, 0);
    Ints detail = (5570 * level - 3801 * (up + down) + 1016 * (BOTH(0) + BOTH(4))) >> 2;
    guess = DISTANCE(above, below) > change ? (detail + 4309 * (above + below) - 213 * outer) >> 13
                                            : cubic(rows, at, above + below);
    room = motion == 0 ? (Ints)0 : room;
  } else {
    guess = 0;
#pragma unroll 1
    for (int odd = 0; odd <= (pass->steps[0] != pass->steps[1]); ++odd) {
      Ints along = along_edges(rows, at, pass->steps[odd]);
      guess = (COLUMNS_FROM(at.x) & 1) >= odd ? along : guess;
    }
  }
  return clamp(min(max(guess, mean - room), mean + room), (Ints)0, (Ints)at.max);
}

INLINE Row row_in(const Work* work, int field, int y) {
  Weaving pass = (Weaving)work->pass;
  Plane plane = plane_of(work, &pass->fields[field], &pass->windows[field]);
  return PIXEL_AT(SOURCE_TYPE, &plane, 0, clamp(y, 0, pass->rows[field] - 1));
}

KERNEL(deinterlace) {
  BEGIN(work);
  Weaving pass = (Weaving)work.pass;
  Patch patch = patch_of(&work);
  Plane to = target_of(&work);
  int parity = pass->parity, height = pass->height, method = pass->method;
  int reach = method == kYadif ? 3 * max(pass->steps[0], pass->steps[1]) : 0;
  Place at = {0, work.job->right, to.shift, to.max};
#pragma unroll 1
  for (int j = patch.top; j < patch.bottom; ++j) {
    Rows rows;
    UNROLLED for (int i = 0; i < 4; ++i) rows.own[i] = row_in(&work, 2, j - parity + i - 1);
    UNROLLED for (int i = 0; i < 5; ++i) {
      rows.before[i] = row_in(&work, 1, j + i - 2);
      rows.after[i] = row_in(&work, 3, j + i - 2);
    }
    UNROLLED for (int i = 0; i < 2; ++i) {
      rows.earlier[i] = row_in(&work, 0, j - parity + i);
      rows.later[i] = row_in(&work, 4, j - parity + i);
    }
    int kept = 2 * j + parity, missing = kept ^ 1;
    rows.is_at_edge = missing < 2 || missing + 2 >= height;
    Row own = parity ? rows.own[2] : rows.own[1];
#define MAKE(inside)                                                                           \
  do {                                                                                         \
    at.is_inside = inside;                                                                     \
    if (kept < height) store(PIXEL_AT(TARGET_TYPE, &to, 0, kept), at, load(own, at, 0));       \
    if (missing < height)                                                                      \
      store(PIXEL_AT(TARGET_TYPE, &to, 0, missing), at, interpolate(method, pass, &rows, at)); \
  } while (0)
    FOR_EACH_COLUMN(patch, x) {
      at.x = x;
      if (RUN == 1 || x < reach || x + RUN + reach > at.width) {
        MAKE(false);
      } else {
        MAKE(true);
      }
    }
  }
}
