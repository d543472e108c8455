// Reads and writes runs of 16, as vectors where it can.

#define COLUMNS_FROM(x) ((x) + (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))

INLINE bool any_of(int16 wanted) {
  int8 eight = wanted.lo | wanted.hi;
  int4 four = eight.lo | eight.hi;
  int2 two = four.lo | four.hi;
  return (two.x | two.y) != 0;
}
#define ANY(wanted) any_of(wanted)
#define ALL(wanted) (!any_of(~(wanted)))

// Samples that are not wanted are not touched: they may be another work-item's, or nobody's.
INLINE Run read_run(const Plane* plane, int x, int y, int offset, Ints wanted WITH_IMAGES) {
  if (plane->form < kFirstImage && ALL(wanted)) {
    global const float* floats = PIXEL_AT(float, plane, x, y);
    global const SOURCE_TYPE* integers = PIXEL_AT(SOURCE_TYPE, plane, x, y);
    if (plane->form == kFloats) {
      if (plane->step == 1) return vload16(0, floats + offset);
      if (plane->step == 2) {
        float16 low = vload16(0, floats), high = vload16(1, floats);
        return offset == 0 ? (float16)(low.even, high.even) : (float16)(low.odd, high.odd);
      }
      Run run;
      UNROLLED for (int i = 0; i < RUN; ++i) FLOAT_AT(run, i) = floats[i * plane->step + offset];
      return run;
    }
    if (plane->step == 1) return convert_float16(SIGNIFICANT(vload16(0, integers + offset), plane));
    int bits = plane->step * SOURCE_BITS;
    if (bits == 16 || bits == 32) {
      uint16 words = bits == 16 ? convert_uint16(vload16(0, (global const ushort*)integers))
                                : vload16(0, (global const uint*)integers);
      return convert_float16(as_int16(words >> offset * SOURCE_BITS) & plane->max << plane->shift);
    }
  }
  Run run = 0.0f;
#pragma unroll 1
  for (int i = 0; i < RUN; ++i) {
    if (INT_AT(wanted, i))
      FLOAT_AT(run, i) = read_sample(plane->form, plane, x + i, y, offset AND_IMAGES);
  }
  return run;
}

// One channel. Integers round up from 1 - threshold.
INLINE void write_run(const Plane* plane, int x, int y, int offset, Run v, Run threshold,
                      Ints wanted) {
  bool is_whole = ALL(wanted);
  global float* floats = PIXEL_AT(float, plane, x, y) + offset;
  global TARGET_TYPE* integers = PIXEL_AT(TARGET_TYPE, plane, x, y) + offset;
  if (is_whole && plane->form == kFloats && plane->step == 1) {
    vstore16(v, 0, floats);
    return;
  }
  Ints words = plane->form == kFloats ? as_int16(v) : RUN_CODES(v + threshold, plane);
  if (is_whole && plane->form == kIntegers) {
    if (plane->step == 1) {
      vstore16(JOIN(JOIN(convert_, TARGET_TYPE), 16)(words), 0, integers);
    } else {
      UNROLLED for (int i = 0; i < RUN; ++i) integers[i * plane->step] = INT_AT(words, i);
    }
    return;
  }
#pragma unroll 1
  for (int i = 0; i < RUN; ++i) {
    if (!INT_AT(wanted, i)) continue;
    if (plane->form == kFloats) {
      floats[i * plane->step] = as_float(INT_AT(words, i));
    } else {
      integers[i * plane->step] = INT_AT(words, i);
    }
  }
}

// Writes every channel of the target, rounded if it holds integers.
INLINE void write_runs(const Plane* plane, Pass pass, int x, int y, const Run* v, Ints wanted) {
  Run threshold = ROUNDING;
  if (pass->dither) threshold = RUN_THRESHOLD(true, x, y);
  if (ALL(wanted) && fits_a_word(plane, pass)) {
    Ints words = words_of(plane, v, threshold);
    global TARGET_TYPE* p = PIXEL_AT(TARGET_TYPE, plane, x, y);
    int bits = plane->step * TARGET_BITS;
    if (bits == 8) vstore16(convert_uchar16(words), 0, (global uchar*)p);
    if (bits == 16) vstore16(convert_ushort16(words), 0, (global ushort*)p);
    if (bits == 32) vstore16(words, 0, (global int*)p);
    return;
  }
  FOR_EACH_CHANNEL(c) {
    if (c >= pass->target.channels) break;
    write_run(plane, x, y, PICK(plane->offsets, c), v[c], threshold, wanted);
  }
}
