// Changes colour pixel by pixel: a matrix over the channels of any planes, and then, on the first
// three results, a curve to linear light, a change of gamut, a curve back and a last matrix. Curves
// are the identity outside 0..1, so colours out of gamut come back unchanged.

typedef global const struct MixArguments* Mix;

INLINE Run decode(global const uint* curve, Run v) {
  return v > 0.0f && v < 1.0f ? look_up(curve, v) : v;
}

// Indexed by the fourth root, because encoding curves are steepest at black.
INLINE Run encode(global const uint* curve, Run v) {
  return v > 0.0f && v < 1.0f ? look_up(curve, sqrt(sqrt(fabs(v)))) : v;
}

INLINE void apply(global const struct Matrix* matrix, const Run* in, Run* out) {
  FOR_EACH_CHANNEL(row) {
    out[row] = matrix->bias[row];
    FOR_EACH_CHANNEL(c) out[row] += in[c] * matrix->columns[4 * c + row];
  }
}

#define FOR_EACH_COLOR(c) UNROLLED for (int c = 0; c < 3; ++c)

INLINE void change_gamut(Mix mix, Run* v) {
  Run red = v[0], green = v[1], blue = v[2];
  FOR_EACH_COLOR(c) {
    v[c] = red * mix->gamut[3 * c] + green * mix->gamut[3 * c + 1] + blue * mix->gamut[3 * c + 2];
  }
}

KERNEL(mix_channels) {
  BEGIN(work);
  Mix mix = (Mix)work.pass;
  Patch patch = patch_of(&work);
  Plane to = target_of(&work);
  FOR_EACH_RUN(patch, x, y) {
    Ints wanted = COLUMNS_FROM(x) < patch.right;
    Run in[4], v[4];
    FOR_EACH_CHANNEL(c) {
      in[c] = 0.0f;
      if (c >= mix->channels) continue;
      // Found anew for each row: kept, the four would take most of a GPU's registers.
      Plane from = plane_of(&work, &mix->sources[c], mix->windows[c]);
      in[c] = read_run(&from, x, y, from.offsets.x, wanted AND_IMAGES);
    }
    apply(&mix->matrix, in, v);
    if (mix->decode_table >= 0) FOR_EACH_COLOR(c) v[c] = decode(tables + mix->decode_table, v[c]);
    if (mix->encode_table >= 0) {
      change_gamut(mix, v);
      FOR_EACH_COLOR(c) in[c] = encode(tables + mix->encode_table, v[c]);
      in[3] = v[3];
      apply(&mix->last_matrix, in, v);
    }
    write_runs(&to, work.pass, x, y, v, wanted);
  }
}
