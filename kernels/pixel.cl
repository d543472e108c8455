// For kernels that sum pixels. Options:
//   LANES          channels summed side by side. With 1, a pass takes its channels in turns.
//   ALPHA          the lane that a pass may premultiply by, or divide by again, or -1

#if LANES == 1
typedef float Pixel;
#define PIXEL_FROM(values, channel) (values)[channel]
#else
typedef JOIN(float, LANES) Pixel;
#define PIXEL_FROM(values, channel) JOIN(vload, LANES)(0, values)
#endif

// Alpha never weighs less than this, so colour survives where everything is transparent.
#define LEAST_ALPHA 1e-12f
#define LANE_INDICES ((int4)(0, 1, 2, 3))

// Leaves the tile's own number in `work`. Neighbouring work-groups take the channels of one tile,
// and so share its cache lines.
INLINE int take_channel(Work* work) {
  if (LANES > 1) return 0;
  uint turn = work->tile, turns = work->pass->turns;
  work->tile = turn / turns;
  return turn - work->tile * turns;
}

typedef struct {
  Plane plane;
  bool premultiplies;
} Reader;

INLINE Reader reader_of(const Work* work, int channel) {
  Reader in = {source_of(work), work->pass->premultiply};
  if (LANES == 1) in.plane.offsets.x = work->pass->source.offsets[channel];
  return in;
}

// A whole pixel comes in the order of memory, and any other in the order of its channels.
INLINE Pixel read_pixel(int form, const Plane* plane, int x, int y WITH_IMAGES) {
#define AT(lane) read_sample(form, plane, x, y, plane->offsets.lane AND_IMAGES)
#if LANES == 1
  return AT(x);
#else
#if LANES == 2
#define NARROW(v) (v).xy
#else
#define NARROW(v) (v)
#endif
#define FROM_TEXEL(i)                                \
  if (TEXEL_##i == LANES && form == kFirstImage + i) \
    return NARROW(read_texel(image##i, plane, plane->window.x + x, y));
  EACH_IMAGE(FROM_TEXEL)
  if (form == kWholeFloats) return *(global const Pixel*)PIXEL_AT(float, plane, x, y);
  if (form == kWholeIntegers) {
    return JOIN(convert_float, LANES)(SIGNIFICANT(
        *(global const JOIN(SOURCE_TYPE, LANES)*)PIXEL_AT(SOURCE_TYPE, plane, x, y), plane));
  }
#if LANES == 2
  return (float2)(AT(x), AT(y));
#else
  return (float4)(AT(x), AT(y), AT(z), AT(w));
#endif
#endif
#undef AT
}

INLINE Pixel read_weighted(int form, const Reader* in, int x, int y WITH_IMAGES) {
  Pixel v = read_pixel(form, &in->plane, x, y AND_IMAGES);
#if ALPHA >= 0
  if (in->premultiplies) {
    float alpha = PICK(v, ALPHA) + LEAST_ALPHA;
    v = LANE_INDICES == ALPHA ? (float4)alpha : v * alpha;
  }
#endif
  return v;
}

// Held apart from the tables, which a compiler would read again after every store.
typedef struct {
  Plane plane;
  int left, top, right, bottom;  // as the target counts them, transposed or not
  int channels;
  bool is_whole;  // a pixel is one vector
  bool unpremultiplies, dither, transposed, reorders;
  int4 lanes;
  Pixel gain, bias;
} Writer;

INLINE Writer writer_of(const Work* work, int channel) {
  Pass pass = work->pass;
  Job job = work->job;
  Writer out;
  out.plane = target_of(work);
  if (LANES == 1) out.plane.offsets.x = pass->target.offsets[channel];
  out.transposed = pass->transposed;
  out.left = out.transposed ? job->top : job->left;
  out.top = out.transposed ? job->left : job->top;
  out.right = out.transposed ? job->bottom : job->right;
  out.bottom = out.transposed ? job->right : job->bottom;
  out.channels = pass->target.channels;
  out.unpremultiplies = pass->unpremultiply;
  out.is_whole = out.plane.step == LANES && (LANES == 1 || pass->target.dense);
  out.dither = pass->dither;
  out.reorders = pass->reorders;
  out.lanes = vload4(0, pass->lanes);
  out.gain = PIXEL_FROM(pass->gain, channel);
  out.bias = PIXEL_FROM(pass->bias, channel);
  return out;
}

INLINE bool wants(const Writer* out, int x, int y, int width, int height) {
  return x >= out->left && x + width <= out->right && y >= out->top && y + height <= out->bottom;
}

// Writes a finished pixel of the target, if the job wants it.
INLINE void write_pixel(const Writer* out, int x, int y, Pixel v) {
  if (!wants(out, x, y, 1, 1)) return;
  const Plane* to = &out->plane;
  float threshold = THRESHOLD(, out->dither, x, y);
#if LANES == 1
  write_sample(to, x, y, to->offsets.x, v, threshold);
#else
#if LANES == 4
  if (out->is_whole) {
    if (to->form == kFloats) {
      *(global float4*)PIXEL_AT(float, to, x, y) = v;
    } else {
      *(global JOIN(TARGET_TYPE, 4)*)PIXEL_AT(TARGET_TYPE, to, x, y) =
          AS_TARGET(4, CODES(4, v + threshold, to));
    }
    return;
  }
  write_sample(to, x, y, to->offsets.z, v.z, threshold);
  if (out->channels > 3) write_sample(to, x, y, to->offsets.w, v.w, threshold);
#endif
  write_sample(to, x, y, to->offsets.x, v.x, threshold);
  write_sample(to, x, y, to->offsets.y, v.y, threshold);
#endif
}
