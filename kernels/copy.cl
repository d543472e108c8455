// Copies a plane bit for bit or, with no source, paints it in the pass's bias.
KERNEL(copy) {
  BEGIN(work);
  Patch patch = patch_of(&work);
  Plane from = source_of(&work), to = target_of(&work);
#if RUN == 16
  if (from.form == kNoSamples) {
    Run color[4];
    FOR_EACH_CHANNEL(c) color[c] = work.pass->bias[c];
    FOR_EACH_RUN(patch, x, y)
    write_runs(&to, work.pass, x, y, color, COLUMNS_FROM(x) < patch.right);
    return;
  }
  if (from.form == kIntegers) {
    int count = (patch.right - patch.left) * from.step;
    for (int y = patch.top; y < patch.bottom; ++y) {
      global const SOURCE_TYPE* in = PIXEL_AT(SOURCE_TYPE, &from, patch.left, y);
      global TARGET_TYPE* out = PIXEL_AT(TARGET_TYPE, &to, patch.left, y);
      int i = 0;
      for (; i + 16 <= count; i += 16) vstore16(vload16(0, in + i), 0, out + i);
      for (; i < count; ++i) out[i] = in[i];
    }
    return;
  }
#endif
  Pass pass = work.pass;
#pragma unroll 1
  for (int c = 0; c < pass->target.channels; ++c) {
#pragma unroll 1
    for (int y = patch.top; y < patch.bottom; ++y) {
#pragma unroll 1
      for (int x = patch.left; x < patch.right; x += RUN_STEP) {
        float v = pass->bias[c];
        if (from.form != kNoSamples) v = read_sample(from.form, &from, x, y, c AND_IMAGES);
        write_sample(&to, x, y, pass->target.offsets[c], v, ROUNDING);
      }
    }
  }
}
