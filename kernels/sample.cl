// Bilinear scaling of an 8-bit image, in which the sampler blends neighbouring taps. Its tables
// give each output two fetches: a coordinate and a weight for each.

constant sampler_t linear_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

#define ROWS_AT_ONCE 2

// No branch lies between the fetches, because the second would then wait for the first.
INLINE void add_column(read_only image2d_t image, float2 across, const float4* down, float4* sums) {
  UNROLLED for (int i = 0; i < ROWS_AT_ONCE; ++i) {
    float4 upper = read_imagef(image, linear_sampler, (float2)(across.x, down[i].x));
    float4 lower = read_imagef(image, linear_sampler, (float2)(across.x, down[i].z));
    sums[i] += across.y * (down[i].y * upper + down[i].w * lower);
  }
}

INLINE void add_columns(read_only image2d_t image, float4 across, bool is_wide, const float4* down,
                        float4* sums) {
  if (is_wide) {
    add_column(image, across.xy, down, sums);
    add_column(image, across.zw, down, sums);
  } else {
    add_column(image, across.xy, down, sums);
  }
}

INLINE void write_blended(const Plane* to, Pass pass, int x, int y, float4 v) {
  if (pass->reorders) {
    v = (float4)(PICK(v, pass->lanes[0]), PICK(v, pass->lanes[1]), PICK(v, pass->lanes[2]),
                 PICK(v, pass->lanes[3]));
  }
  uchar4 codes =
      convert_uchar4(CODES(4, v * vload4(0, pass->gain) + vload4(0, pass->bias) + 0.5f, to));
  global uchar* p = PIXEL_AT(uchar, to, x, y);
  if (pass->target.dense && to->step == 4) {
    *(global uchar4*)p = codes;
    return;
  }
  FOR_EACH_CHANNEL(c) {
    if (c < pass->target.channels) p[PICK(to->offsets, c)] = PICK(codes, c);
  }
}

KERNEL(sample) {
  BEGIN(work);
  Pass pass = work.pass;
  Patch patch = patch_of(&work);
  if (patch.top >= patch.bottom) return;
  Plane to = target_of(&work);
  global const struct FilterJob* filter = &work.job->own.filter;
  global const float4* x_table = (global const float4*)(tables + filter->x_table);
  global const float4* y_table = (global const float4*)(tables + filter->y_table);

  FOR_EACH_COLUMN(patch, x) {
    float4 across = x_table[x];
#pragma unroll 1
    for (int y = patch.top; y < patch.bottom; y += ROWS_AT_ONCE) {
      float4 down[ROWS_AT_ONCE], sums[ROWS_AT_ONCE];
      UNROLLED for (int i = 0; i < ROWS_AT_ONCE; ++i) {
        down[i] = y_table[min(y + i, patch.bottom - 1)];
        sums[i] = 0.0f;
      }
#define BLEND_IMAGE(i)                      \
  if (pass->source.form == kFirstImage + i) \
    add_columns(image##i, across, filter->x_span > 1, down, sums);
      EACH_IMAGE(BLEND_IMAGE)
      UNROLLED for (int i = 0; i < ROWS_AT_ONCE; ++i) {
        if (y + i < patch.bottom) write_blended(&to, pass, x, y + i, 255.0f * sums[i]);
      }
    }
  }
}
