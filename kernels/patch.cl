// For kernels that need no neighbours. A work-item takes a patch of PATCH_WIDTH by PATCH_HEIGHT,
// and a work-group has GROUP_COLUMNS patches side by side. A run is one channel of RUN pixels of a
// row, which lie RUN_STEP apart so that a GPU's neighbouring work-items take neighbouring pixels.

#define RUN_STEP GROUP_COLUMNS

typedef struct {
  int left, top, right, bottom;
} Patch;

INLINE Patch patch_of(const Work* work) {
  Job job = work->job;
  // From the bottom up: the end of an upload is the part still in the cache.
  uint tile = job->tile_count - 1 - work->tile, item = get_local_id(0);
  int down = tile / job->tiles_across, across = tile - down * job->tiles_across;
  Patch patch;
  patch.left = job->left + across * GROUP_COLUMNS * PATCH_WIDTH + item % GROUP_COLUMNS;
  patch.top =
      job->top + (down * (GROUP_SIZE / GROUP_COLUMNS) + item / GROUP_COLUMNS) * PATCH_HEIGHT;
  patch.right = min(patch.left + PATCH_WIDTH * RUN_STEP, job->right);
  patch.bottom = patch.left < patch.right ? min(patch.top + PATCH_HEIGHT, job->bottom) : patch.top;
  return patch;
}

#if PATCH_WIDTH == RUN
#define FOR_EACH_COLUMN(patch, x) for (int x = patch.left, once = 1; once; once = 0)
#else
#define FOR_EACH_COLUMN(patch, x) for (int x = patch.left; x < patch.right; x += RUN * RUN_STEP)
#endif
#define FOR_EACH_RUN(patch, x, y) \
  _Pragma("unroll 1") for (int y = patch.top; y < patch.bottom; ++y) FOR_EACH_COLUMN(patch, x)
#define FOR_EACH_OF_RUN(i) UNROLLED for (int i = 0; i < RUN; ++i)
#define FOR_EACH_CHANNEL(c) UNROLLED for (int c = 0; c < 4; ++c)

#if RUN == 1
typedef float Run;
typedef int Ints;
#define TO_RUN convert_float
#define TO_INTS convert_int
#define RUN_CODES(v, plane) CODES(, v, plane)
#define RUN_THRESHOLD(dither, x, y) THRESHOLD(, dither, x, y)
#else
typedef JOIN(float, RUN) Run;
typedef JOIN(int, RUN) Ints;
#define TO_RUN JOIN(convert_float, RUN)
#define TO_INTS JOIN(convert_int, RUN)
#define WITH_WIDTH(macro, n, a, b) macro(n, a, b)
#define RUN_CODES(v, plane) WITH_WIDTH(CODES, RUN, v, plane)
#define THRESHOLDS(n, dither, x, y) THRESHOLD(n, dither, COLUMNS_FROM(x), y)
#define RUN_THRESHOLD(dither, x, y) THRESHOLDS(RUN, dither, x, y)
#endif
#define FLOAT_AT(v, i) ((float*)&(v))[i]
#define INT_AT(v, i) ((const int*)&(v))[i]

// Whether a pixel of the target is one word of 8, 16 or 32 bits, and then that word.
INLINE bool fits_a_word(const Plane* plane, Pass pass) {
  return plane->form == kIntegers && pass->target.dense && plane->step * TARGET_BITS <= 32;
}

INLINE Ints words_of(const Plane* plane, const Run* v, Run threshold) {
  Ints words = 0;
  FOR_EACH_CHANNEL(c) {
    if (c < plane->step) words |= RUN_CODES(v[c] + threshold, plane) << c * TARGET_BITS;
  }
  return words;
}
