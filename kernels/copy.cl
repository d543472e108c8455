// Copies a plane bit for bit.
KERNEL(copy) {
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  Patch patch = patch_of(job);
  Window from = source_window(job, pass), to = target_window(job, pass);
#if SOURCE_TEXEL || PATCH_WIDTH == 1
  FOR_EACH_PIXEL(patch, x, y) {
    write_pixel(target, pass, to, x, y, read_pixel(source, pass, from, x, y) * SOURCE_UNIT);
  }
#else
  int count = (patch.right - patch.left) * SOURCE_STEP;
  for (int y = patch.top; y < patch.bottom; ++y) {
    global const SOURCE_TYPE* in = source + sample_index(from, SOURCE_STEP, patch.left, y);
    global TARGET_TYPE* out = target + sample_index(to, TARGET_STEP, patch.left, y);
    int i = 0;
    for (; i + 16 <= count; i += 16) vstore16(vload16(0, in + i), 0, out + i);
    for (; i < count; ++i) out[i] = in[i];
  }
#endif
}
