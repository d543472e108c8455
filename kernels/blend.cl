// Bilinear scaling of an 8-bit image, in which the sampler blends neighbouring taps. Its tables
// give each output two fetches: a coordinate and a weight for each.
#if SOURCE_BITS == 8 && SOURCE_TEXEL == SOURCE_STEP && PREMULTIPLY < 0

constant sampler_t linear_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

INLINE float4 blend_row(SOURCE source, float4 across, bool wide, float y) {
  float4 sum = across.y * read_imagef(source, linear_sampler, (float2)(across.x, y));
  if (wide) sum += across.w * read_imagef(source, linear_sampler, (float2)(across.z, y));
  return sum;
}

// `wide` is a constant, because a branch between two fetches makes the second wait for the first.
INLINE void blend(SOURCE source, TARGET target, global const uint* tables, const Pass* pass,
                  bool wide) {
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  Patch patch = patch_of(job);
  if (patch.top >= patch.bottom) return;
  global const float4* x_table = (global const float4*)(tables + job->x_table);
  global const float4* y_table = (global const float4*)(tables + job->y_table);
  Window window = target_window(job, pass);

  FOR_EACH_COLUMN(patch, x) {
    float4 across = x_table[x];
    float4 sums[PATCH_HEIGHT];
#pragma unroll
    for (int i = 0; i < PATCH_HEIGHT; ++i) {
      float4 down = y_table[min(patch.top + i, patch.bottom - 1)];
      sums[i] = down.y * blend_row(source, across, wide, down.x) +
                down.w * blend_row(source, across, wide, down.z);
    }
#pragma unroll
    for (int i = 0; i < PATCH_HEIGHT; ++i) {
      if (patch.top + i < patch.bottom)
        write_pixel(target, pass, window, x, patch.top + i,
                    finish_sum(source_channels(sums[i]), pass));
    }
  }
}

KERNEL(blend_narrow) {
  blend(source, target, tables, &arguments, false);
}

KERNEL(blend_wide) {
  blend(source, target, tables, &arguments, true);
}

#endif
