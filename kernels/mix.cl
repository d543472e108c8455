// Changes colour pixel by pixel: a matrix, then optionally a transfer curve on the first three
// channels. Curves are the identity outside 0..1, so colours out of gamut come back unchanged.

INLINE float look_up(global const float* curve, float position) {
  position *= kCurveSteps;
  int index = min((int)position, kCurveSteps - 1);
  return curve[index] + (position - index) * (curve[index + 1] - curve[index]);
}

INLINE float decode(global const float* curve, float v) {
  return v > 0.0f && v < 1.0f ? look_up(curve, v) : v;
}

// Indexed by the fourth root, because encoding curves are steepest at black.
INLINE float encode(global const float* curve, float v) {
  return v > 0.0f && v < 1.0f ? look_up(curve, sqrt(sqrt(v))) : v;
}

KERNEL(mix_channels) {
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  Patch patch = patch_of(job);
  Window from = source_window(job, pass), to = target_window(job, pass);
  FOR_EACH_PIXEL(patch, x, y) {
    float4 in = read_pixel(source, pass, from, x, y) * SOURCE_UNIT;
    float4 v = four_of(pass->bias) + in.x * four_of(pass->matrix) +
               in.y * four_of(pass->matrix + 4) + in.z * four_of(pass->matrix + 8) +
               in.w * four_of(pass->matrix + 12);
#if TARGET_BITS == 32
    if (pass->decode_table >= 0) {
      global const float* curve = (global const float*)tables + pass->decode_table;
      v.xyz = (float3)(decode(curve, v.x), decode(curve, v.y), decode(curve, v.z));
    }
    if (pass->encode_table >= 0) {
      global const float* curve = (global const float*)tables + pass->encode_table;
      v.xyz = (float3)(encode(curve, v.x), encode(curve, v.y), encode(curve, v.z));
    }
#endif
    write_pixel(target, pass, to, x, y, v);
  }
}
