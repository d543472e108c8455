// Reads pixels from an image or from memory. Options:
//   SOURCES                    how many the pass has: 0 or 1
//   SOURCE_BITS                8, 16, or 32 for floats
//   SOURCE_TEXEL               samples in a texel, or 0 when the source is memory
//   SOURCE_CHANNELS            how many samples make a pixel
//   SOURCE_STEP, SOURCE_0..3   the distance between pixels, and each channel's place in one
//   SOURCE_DENSE               the channels are in order and nothing lies between them
//   PREMULTIPLY                the alpha channel to weight colour by, or -1

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define INLINE static inline __attribute__((always_inline))

#define TYPE_OF_8 uchar
#define TYPE_OF_16 ushort
#define TYPE_OF_32 float
#define SOURCE_TYPE JOIN(TYPE_OF_, SOURCE_BITS)

#ifndef PREMULTIPLY
#define PREMULTIPLY -1
#endif

typedef struct Window Window;
typedef struct JobArguments Job;
typedef struct PassArguments Pass;

#if SOURCE_TEXEL
#define SOURCE read_only image2d_t
#define SOURCE_RESTRICT
#else
#define SOURCE global const SOURCE_TYPE*
#define SOURCE_RESTRICT restrict
#endif

// 8-bit images give 0..1. Scaling back to codes waits until the sums are done.
#define SOURCE_UNIT (SOURCE_TEXEL && SOURCE_BITS == 8 ? 255.0f : 1.0f)

// Alpha never weighs less than this, so colour survives where everything is transparent.
#define LEAST_ALPHA 1e-12f

#define CHANNEL_INDICES ((int4)(0, 1, 2, 3))

INLINE float channel(float4 v, int index) {
  return index == 0 ? v.x : index == 1 ? v.y : index == 2 ? v.z : v.w;
}

INLINE Window source_window(global const Job* job, const Pass* pass) {
  Window window = job->source;
  window.offset += pass->source_offset;
  window.pitch += pass->source_pitch;
  return window;
}

INLINE long sample_index(Window window, int step, int x, int y) {
  return window.offset + (long)(window.y + y * window.row_step) * window.pitch +
         (window.x + x) * step;
}

INLINE float4 source_channels(float4 texel) {
  return (float4)(channel(texel, SOURCE_0), channel(texel, SOURCE_1), channel(texel, SOURCE_2),
                  channel(texel, SOURCE_3));
}

#if SOURCE_BITS == 16
#define SIGNIFICANT(samples, pass) ((samples) & (ushort)(pass)->source_mask)
#else
#define SIGNIFICANT(samples, pass) (samples)
#endif

#if SOURCE_TEXEL

constant sampler_t nearest_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

INLINE float4 read_texel(SOURCE source, const Pass* pass, int x, int y) {
#if SOURCE_BITS == 8
  return read_imagef(source, nearest_sampler, (int2)(x, y));
#else
  return convert_float4(read_imageui(source, nearest_sampler, (int2)(x, y)) & pass->source_mask);
#endif
}

INLINE float4 read_pixel(SOURCE source, const Pass* pass, Window window, int x, int y) {
  x += window.x;
  y = window.y + y * window.row_step;
#if SOURCE_TEXEL == SOURCE_STEP
  return source_channels(read_texel(source, pass, x, y));
#else
  x *= SOURCE_STEP;
  float4 v = read_texel(source, pass, x + SOURCE_0, y).x;
  if (SOURCE_CHANNELS > 1) v.y = read_texel(source, pass, x + SOURCE_1, y).x;
  if (SOURCE_CHANNELS > 2) v.z = read_texel(source, pass, x + SOURCE_2, y).x;
  if (SOURCE_CHANNELS > 3) v.w = read_texel(source, pass, x + SOURCE_3, y).x;
  return v;
#endif
}

#else

INLINE float4 read_pixel(SOURCE source, const Pass* pass, Window window, int x, int y) {
  global const SOURCE_TYPE* p = source + sample_index(window, SOURCE_STEP, x, y);
#if SOURCE_DENSE && SOURCE_CHANNELS == 4
  return convert_float4(SIGNIFICANT(*(global const JOIN(SOURCE_TYPE, 4)*)p, pass));
#elif SOURCE_DENSE && SOURCE_CHANNELS == 2
  return convert_float2(SIGNIFICANT(*(global const JOIN(SOURCE_TYPE, 2)*)p, pass)).xyxx;
#else
  return convert_float4(SIGNIFICANT(
      (JOIN(SOURCE_TYPE, 4))(p[SOURCE_0], p[SOURCE_1], p[SOURCE_2], p[SOURCE_3]), pass));
#endif
}

#endif

INLINE float4 read_weighted(SOURCE source, const Pass* pass, Window window, int x, int y) {
  float4 v = read_pixel(source, pass, window, x, y);
#if PREMULTIPLY >= 0
  float alpha = channel(v, PREMULTIPLY) + LEAST_ALPHA;
  v = CHANNEL_INDICES == PREMULTIPLY ? (float4)alpha : v * alpha;
#endif
  return v;
}

// What turns a sum of read_weighted() pixels into codes.
INLINE float4 weighted_unit(void) {
  float4 unit = SOURCE_UNIT;
  return PREMULTIPLY < 0 ? unit : CHANNEL_INDICES == PREMULTIPLY ? unit : unit * unit;
}
