// Rounds pixels and writes them to memory. The TARGET_ options mirror read.cl's SOURCE_ ones,
// except that a dense target may have its channels in any order.
//   UNPREMULTIPLY   the alpha channel to divide colour by, or -1
//   DITHER          ordered dither in place of rounding
//   TRANSPOSED      resampling writes output (x, y) at (y, x)

#ifndef UNPREMULTIPLY
#define UNPREMULTIPLY -1
#endif
#ifndef DITHER
#define DITHER 0
#endif
#ifndef TRANSPOSED
#define TRANSPOSED 0
#endif

#define TARGET_TYPE JOIN(TYPE_OF_, TARGET_BITS)
#define TARGET global TARGET_TYPE*
typedef JOIN(TARGET_TYPE, 4) target4;

// Every kernel has the same parameters, so that one piece of host code launches them all.
// Only kernels say restrict: Oclgrind cannot run what it becomes in an inlined function.
#define KERNEL(name)                                                                             \
  kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name(                      \
      SOURCE SOURCE_RESTRICT source, TARGET restrict target, global const uint* restrict tables, \
      Pass arguments, local float16* tile_memory)

INLINE global const Job* jobs_of(global const uint* tables, const Pass* pass) {
  return (global const Job*)(tables + pass->jobs);
}

INLINE Window target_window(global const Job* job, const Pass* pass) {
  Window window = job->target;
  window.offset += pass->target_offset;
  window.pitch += pass->target_pitch;
  return window;
}

INLINE float4 four_of(const float* values) {
  return (float4)(values[0], values[1], values[2], values[3]);
}

// From a sum of read_weighted() pixels to the target's codes, still unrounded.
INLINE float4 finish_sum(float4 sum, const Pass* pass) {
  sum *= weighted_unit();
#if UNPREMULTIPLY >= 0
  float alpha = channel(sum, UNPREMULTIPLY);
  float inverse = alpha > 0.0f ? 1.0f / alpha : 0.0f;
  sum = CHANNEL_INDICES == UNPREMULTIPLY ? sum : sum * inverse;
#endif
  return sum * four_of(pass->gain) + four_of(pass->bias);
}

// An 8x8 Bayer matrix: the bits of x^y and y, interleaved and reversed.
INLINE float dither_threshold(int x, int y) {
  int d = x ^ y;
  int rank =
      (d & 1) << 5 | (y & 1) << 4 | (d & 2) << 2 | (y & 2) << 1 | (d & 4) >> 1 | (y & 4) >> 2;
  return (rank + 0.5f) / 64.0f;
}

INLINE float4 in_memory_order(float4 v) {
#define AT(place) \
  (TARGET_0 == (place) ? v.x : TARGET_1 == (place) ? v.y : TARGET_2 == (place) ? v.z : v.w)
  return (float4)(AT(0), AT(1), AT(2), AT(3));
#undef AT
}

INLINE target4 round_pixel(float4 v, const Pass* pass, int x, int y) {
  if (TARGET_DENSE) v = in_memory_order(v);
#if TARGET_BITS == 32
  return v;
#else
  v += DITHER ? dither_threshold(x, y) : 0.5f;
  int4 codes = convert_int4(clamp(v, 0.0f, pass->target_max));
  return JOIN(convert_,
              JOIN(TARGET_TYPE, 4))(TARGET_BITS == 8 ? codes : codes << pass->target_shift);
#endif
}

INLINE void write_pixel(TARGET target, const Pass* pass, Window window, int x, int y, float4 v) {
  global TARGET_TYPE* p = target + sample_index(window, TARGET_STEP, x, y);
  target4 codes = round_pixel(v, pass, x, y);
#if TARGET_DENSE && TARGET_CHANNELS == 4
  *(global target4*)p = codes;
#elif TARGET_DENSE && TARGET_CHANNELS == 2
  *(global JOIN(TARGET_TYPE, 2)*)p = codes.xy;
#else
  p[TARGET_0] = codes.x;
  if (TARGET_CHANNELS > 1) p[TARGET_1] = codes.y;
  if (TARGET_CHANNELS > 2) p[TARGET_2] = codes.z;
  if (TARGET_CHANNELS > 3) p[TARGET_3] = codes.w;
#endif
}

// Writes output (x, y) of a resampling job, if the job wants it.
INLINE void write_resampled(TARGET target, const Pass* pass, global const Job* job, int x, int y,
                            float4 v) {
  if (x < job->left || x >= job->right || y < job->top || y >= job->bottom) return;
  write_pixel(target, pass, target_window(job, pass), TRANSPOSED ? y : x, TRANSPOSED ? x : y, v);
}
