// Bilinear scaling of an 8-bit image, in which the sampler blends neighbouring taps. Its tables
// give each output two fetches: a coordinate and a weight for each.
#if SOURCE_BITS == 8 && SOURCE_TEXEL == SOURCE_STEP && PREMULTIPLY < 0

constant sampler_t linear_sampler =
    CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

INLINE float4 blend_row(SOURCE source, float4 across, int fetches, float y) {
  float4 sum = across.y * read_imagef(source, linear_sampler, (float2)(across.x, y));
  if (fetches > 1) sum += across.w * read_imagef(source, linear_sampler, (float2)(across.z, y));
  return sum;
}

KERNEL(blend) {
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  Patch patch = patch_of(job);
  if (patch.top >= patch.bottom) return;
  global const float4* x_table = (global const float4*)(tables + job->x_table);
  global const float4* y_table = (global const float4*)(tables + job->y_table);
  Window window = target_window(job, pass);
  int x_fetches = job->x_span, y_fetches = job->y_span;

  for (int x = patch.left; x < patch.right; ++x) {
    float4 across = x_table[x];
    // All the fetches go out before the first store waits for one.
    float4 sums[PATCH_HEIGHT];
#pragma unroll
    for (int i = 0; i < PATCH_HEIGHT; ++i) {
      float4 down = y_table[min(patch.top + i, patch.bottom - 1)];
      sums[i] = down.y * blend_row(source, across, x_fetches, down.x);
      if (y_fetches > 1) sums[i] += down.w * blend_row(source, across, x_fetches, down.z);
    }
#pragma unroll
    for (int i = 0; i < PATCH_HEIGHT; ++i) {
      if (patch.top + i < patch.bottom)
        write_pixel(target, pass, window, x, patch.top + i,
                    finish_sum(source_channels(sums[i]), pass));
    }
  }
}

#endif
