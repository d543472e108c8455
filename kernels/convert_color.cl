// Changes colour pixel by pixel: a matrix over the channels of any planes. With CURVES, the first
// three results can then go to linear light, through tone mapping and a change of gamut, and back
// by a curve and a last matrix. Curves are the identity outside 0..1, so SDR colours out of gamut
// come back unchanged.

typedef global const struct ConvertArguments* Conversion;

// Curves that are steepest at black are indexed by the fourth root.
INLINE Run look_up_root(global const uint* curve, Run v) {
  return look_up(curve, sqrt(sqrt(fmax(v, 0.0f))));
}

INLINE void apply(global const struct Matrix* matrix, const Run* in, Run* out) {
  FOR_EACH_CHANNEL(row) {
    out[row] = matrix->bias[row];
    FOR_EACH_CHANNEL(c) out[row] += in[c] * matrix->columns[4 * c + row];
  }
}

#define FOR_EACH_COLOR(c) UNROLLED for (int c = 0; c < 3; ++c)

INLINE void change_gamut(Conversion convert, Run* v) {
  Run red = v[0], green = v[1], blue = v[2];
  FOR_EACH_COLOR(c) {
    v[c] = red * convert->gamut[3 * c] + green * convert->gamut[3 * c + 1] +
           blue * convert->gamut[3 * c + 2];
  }
}

INLINE Run largest(const Run* v) {
  return fmax(fmax(v[0], v[1]), v[2]);
}

// A colour outside the gamut moves towards the gray of its luminance.
INLINE void fit_gamut(Conversion convert, Run* v) {
  Run gray =
      convert->luminance[0] * v[0] + convert->luminance[1] * v[1] + convert->luminance[2] * v[2];
  gray = fmax(gray, 0.0f);
  Run below = gray - fmin(fmin(v[0], v[1]), v[2]);
  FOR_EACH_COLOR(c) v[c] = below > gray ? gray + gray / below * (v[c] - gray) : v[c];
}

// From light in which the source's peak is 1 to light in which SDR white is. All three channels
// take one gain, so the hue stays.
INLINE void map_tones(Conversion convert, global const uint* tables, Run* v) {
  FOR_EACH_COLOR(c) v[c] = fmax(v[c], 0.0f);
  if (convert->scene_table >= 0) {
    Run scene = 0.2627f * v[0] + 0.678f * v[1] + 0.0593f * v[2];
    Run to_display = look_up_root(tables + convert->scene_table, scene);
    FOR_EACH_COLOR(c) v[c] *= to_display;
  }
  Run source_top = fmin(largest(v), 1.0f);
  change_gamut(convert, v);
  fit_gamut(convert, v);
  Run top = largest(v);
  Run gain = look_up_root(tables + convert->tone_table, top) / fmax(top, 1.0f);
  // The curve flattens long before the peak, so a colour keeps its shading by growing paler.
  Run paling = 0.1f * fmax(source_top - convert->white, 0.0f) / fmax(1.0f - convert->white, 0.5f);
  FOR_EACH_COLOR(c) v[c] = clamp(gain * (v[c] + paling * (top - v[c])), 0.0f, 1.0f);
}

INLINE void transform_color(Conversion convert, global const uint* tables, Run* v) {
  if (convert->decode_table >= 0) {
    FOR_EACH_COLOR(c) {
      Run light = look_up(tables + convert->decode_table, v[c]);
      v[c] = convert->clips ? light : v[c] > 0.0f && v[c] < 1.0f ? light : v[c];
    }
  }
  if (convert->encode_table < 0) return;
  if (convert->tone_table >= 0) {
    map_tones(convert, tables, v);
  } else {
    change_gamut(convert, v);
  }
  Run coded[4];
  FOR_EACH_COLOR(c) {
    coded[c] =
        v[c] > 0.0f && v[c] < 1.0f ? look_up_root(tables + convert->encode_table, v[c]) : v[c];
  }
  coded[3] = v[3];
  apply(&convert->last_matrix, coded, v);
}

KERNEL(convert_color) {
  BEGIN(work);
  Conversion convert = (Conversion)work.pass;
  Patch patch = patch_of(&work);
  Plane to = target_of(&work);
  FOR_EACH_RUN(patch, x, y) {
    Ints wanted = COLUMNS_FROM(x) < patch.right;
    Run in[4], v[4];
    FOR_EACH_CHANNEL(c) {
      in[c] = 0.0f;
      if (c >= convert->channels) continue;
      // Found anew for each row: kept, the four would take most of a GPU's registers.
      Plane from = plane_of(&work, &convert->sources[c], &convert->windows[c]);
      in[c] = read_run(&from, x, y, from.offsets.x, wanted AND_IMAGES);
    }
    apply(&convert->matrix, in, v);
    if (CURVES) transform_color(convert, tables, v);
    write_runs(&to, work.pass, x, y, v, wanted);
  }
}
