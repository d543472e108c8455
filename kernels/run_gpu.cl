// Reads and writes runs of 1 or 4, pixel by pixel.

#if RUN == 1
#define COLUMNS_FROM(x) (x)
#define ANY(wanted) (wanted)
#else
#define COLUMNS_FROM(x) ((x) + (int4)(0, 1, 2, 3) * RUN_STEP)
#define ANY(wanted) any(wanted)
#endif
// The first always is.
#define IS_WANTED(i) (i == 0 || INT_AT(wanted, i))

INLINE Run read_run(const Plane* plane, int x, int y, int offset, Ints wanted WITH_IMAGES) {
  Run run;
#define BODY(form)   \
  FOR_EACH_OF_RUN(i) \
  FLOAT_AT(run, i) = \
      read_sample(form, plane, IS_WANTED(i) ? x + i * RUN_STEP : x, y, offset AND_IMAGES)
  BODY_IN_FORM(plane->form)
  return run;
}

#define STORE_RUN(type, first, step, value_at, v)                                   \
  do {                                                                              \
    global type* p = (global type*)(first);                                         \
    FOR_EACH_OF_RUN(i) if (IS_WANTED(i)) p[i * RUN_STEP * (step)] = value_at(v, i); \
  } while (0)

// One channel. Integers round up from 1 - threshold.
INLINE void write_run(const Plane* plane, int x, int y, int offset, Run v, Run threshold,
                      Ints wanted) {
  if (plane->form == kFloats) {
    STORE_RUN(float, PIXEL_AT(float, plane, x, y) + offset, plane->step, FLOAT_AT, v);
  } else {
    Ints codes = RUN_CODES(v + threshold, plane);
    STORE_RUN(TARGET_TYPE, PIXEL_AT(TARGET_TYPE, plane, x, y) + offset, plane->step, INT_AT, codes);
  }
}

// Writes every channel of the target, rounded if it holds integers.
INLINE void write_runs(const Plane* plane, Pass pass, int x, int y, const Run* v, Ints wanted) {
  int channels = pass->target.channels;
  if (plane->form == kFloats) {
    FOR_EACH_CHANNEL(c) {
      if (c < channels) write_run(plane, x, y, PICK(plane->offsets, c), v[c], 0.0f, wanted);
    }
    return;
  }
  Run threshold = ROUNDING;
  if (pass->dither) threshold = RUN_THRESHOLD(true, x, y);
  global TARGET_TYPE* first = PIXEL_AT(TARGET_TYPE, plane, x, y);
  if (fits_a_word(plane, pass) && plane->step * TARGET_BITS == 32) {
    Ints words = words_of(plane, v, threshold);
    STORE_RUN(int, first, 1, INT_AT, words);
    return;
  }
  FOR_EACH_CHANNEL(c) {
    // With a break, AMD's compiler keeps the loop, and so `v` in memory.
    if (c < channels) write_run(plane, x, y, PICK(plane->offsets, c), v[c], threshold, wanted);
  }
}
