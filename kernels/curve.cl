// Looks up the curves of plugin/tables/tables.hpp, for inputs from 0 to 1. Each step is a straight
// line, as its intercept and slope.

#if RUN == 1
#define BITS_OF as_int
#else
#define BITS_OF JOIN(as_int, RUN)
#endif

INLINE Run on_lines(global const uint* curve, Ints steps, Run v) {
  Run intercepts, slopes;
  UNROLLED for (int i = 0; i < RUN; ++i) {
    float2 line = ((global const float2*)curve)[(uint)INT_AT(steps, i)];
    FLOAT_AT(intercepts, i) = line.x;
    FLOAT_AT(slopes, i) = line.y;
  }
  return intercepts + slopes * v;
}

// The sum has no room for a fraction, so its low bits are the nearest step.
INLINE Run look_up_evenly(global const uint* curve, Run v) {
  return on_lines(curve, BITS_OF(v * (float)kCurveSteps + 0x1p23f) & (2 * kCurveSteps - 1), v);
}

// A float's high bits are its octave and its step in that.
INLINE Run look_up_by_octave(global const uint* curve, Run v) {
  Ints steps = (BITS_OF(v) >> (23 - kOctaveBits)) - ((127 - kOctaves) << kOctaveBits);
  return on_lines(curve, max(steps, (Ints)0), v);
}

INLINE Run saturated(Run v) {
  return fmin(fmax(v, 0.0f), 1.0f);
}
