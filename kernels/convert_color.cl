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
    if (LUT && convert->lut_table >= 0) look_up_color(tables + convert->lut_table, v);
    if (CURVES && convert->decode_table >= 0) decode(convert, tables, v);
    if (CURVES && convert->encode_table >= 0) encode(convert, tables, v);
    if ((CURVES || LUT) && convert->has_last_matrix) {
      FOR_EACH_CHANNEL(c) in[c] = v[c];
      apply(convert, &convert->last_matrix, in, v);
    }
    if (convert->has_limits)
      FOR_EACH_COLOR(c) v[c] = fmin(fmax(v[c], convert->least[c]), convert->most[c]);
    write_runs(&to, work.pass, x, y, v, wanted);
  }
}
