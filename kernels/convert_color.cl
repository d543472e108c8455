// The plane is found anew for each run: kept, four would take many of a GPU's registers.
INLINE Run read_channel(const Work* work, int c, int x, int y, Ints wanted WITH_IMAGES) {
  Conversion convert = (Conversion)work->pass;
  if (c >= convert->channels) return 0.0f;
  Plane from = plane_of(work, &convert->sources[c], &convert->windows[c]);
  return read_run(&from, x, y, from.offsets.x, wanted AND_IMAGES);
}

// Converts sources that all lie on the target's grid. With no source, it paints the matrix's bias.
KERNEL(convert_color) {
  BEGIN(work);
  Conversion convert = (Conversion)work.pass;
  Patch patch = patch_of(&work);
  Plane to = target_of(&work);
  FOR_EACH_RUN(patch, x, y) {
    Ints wanted = COLUMNS_FROM(x) < patch.right;
    Run in[4], v[4];
    FOR_EACH_CHANNEL(c) in[c] = read_channel(&work, c, x, y, wanted AND_IMAGES);
    apply(convert, &convert->matrix, in, v);
    if (CURVES && convert->decode_table >= 0) decode(convert, tables, v);
    if (CURVES && convert->encode_table >= 0) encode(convert, tables, v);
    write_runs(&to, work.pass, x, y, v, wanted);
  }
}
