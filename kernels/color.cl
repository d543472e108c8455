// Changes colour pixel by pixel: a matrix over the channels of any planes. The first three results
// can then go through a LUT, and to linear light, through tone mapping and a change of gamut, and
// back by a curve and a last matrix. Curves are the identity outside 0..1, so SDR colours out of
// gamut come back unchanged.

typedef global const struct ConvertArguments* Conversion;

#define FOR_EACH_COLOR(c) UNROLLED for (int c = 0; c < 3; ++c)

INLINE void apply(Conversion convert, global const struct Matrix* matrix, const Run* in, Run* out) {
  FOR_EACH_CHANNEL(row) out[row] = matrix->bias[row];
  FOR_EACH_COLOR(row) FOR_EACH_COLOR(c) out[row] += in[c] * matrix->columns[4 * c + row];
  if (!convert->has_fourth) return;
  FOR_EACH_COLOR(c) out[3] += in[c] * matrix->columns[4 * c + 3];
  FOR_EACH_CHANNEL(row) out[row] += in[3] * matrix->columns[12 + row];
}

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

// HLG goes between the light of the scene and of the display by a gain for each luminance.
INLINE void apply_system_gamma(Conversion convert, global const uint* tables, Run* v) {
  if (convert->scene_table < 0) return;
  Run luminance = 0.2627f * v[0] + 0.678f * v[1] + 0.0593f * v[2];
  Run gain = look_up_by_octave(tables + convert->scene_table, saturated(luminance));
  FOR_EACH_COLOR(c) v[c] *= gain;
}

// From light in which the source's peak is 1 to light in which SDR white is. All three channels
// take one gain, so the hue stays.
INLINE void map_tones(Conversion convert, global const uint* tables, Run* v) {
  apply_system_gamma(convert, tables, v);
  Run source_top = fmin(largest(v), 1.0f);
  change_gamut(convert, v);

  // A colour outside the gamut moves towards the gray of its luminance, and keeps this share.
  Run gray =
      convert->luminance[0] * v[0] + convert->luminance[1] * v[1] + convert->luminance[2] * v[2];
  gray = fmax(gray, 1e-20f);
  // Intel's native_divide is too coarse for this.
  Run kept = gray / (gray - fmin(fmin(fmin(v[0], v[1]), v[2]), 0.0f));
  Run added = gray - kept * gray;
  Run top = kept * largest(v) + added;

  Run gain = look_up_by_octave(tables + convert->tone_table, fmin(top, 1.0f)) / fmax(top, 1.0f);
  // The curve flattens long before the peak, so a colour keeps its shading by growing paler.
  Run paling = fmax(source_top - convert->white, 0.0f) * convert->paling;
  added = gain * (added + paling * (top - added));
  kept *= gain - gain * paling;
  FOR_EACH_COLOR(c) v[c] = saturated(kept * v[c] + added);
}

INLINE void decode(Conversion convert, global const uint* tables, Run* v) {
  Run light[3];
  FOR_EACH_COLOR(c) light[c] = look_up_evenly(tables + convert->decode_table, saturated(v[c]));
  if (convert->clips) {
    FOR_EACH_COLOR(c) v[c] = light[c];
  } else {
    FOR_EACH_COLOR(c) v[c] = v[c] == saturated(v[c]) ? light[c] : v[c];
  }
}

INLINE void encode(Conversion convert, global const uint* tables, Run* v) {
  Run beyond[3] = {0.0f, 0.0f, 0.0f};
  if (convert->tone_table >= 0) {
    FOR_EACH_COLOR(c) v[c] = fmax(v[c], 0.0f);
    map_tones(convert, tables, v);
  } else {
    change_gamut(convert, v);
    apply_system_gamma(convert, tables, v);
    FOR_EACH_COLOR(c) beyond[c] = v[c] - saturated(v[c]), v[c] = saturated(v[c]);
  }
  FOR_EACH_COLOR(c) v[c] = beyond[c] + look_up_by_octave(tables + convert->encode_table, v[c]);
}

// The plane is found anew for each run: kept, four would take many of a GPU's registers.
INLINE Run read_channel(const Work* work, int c, int x, int y, Ints wanted WITH_IMAGES) {
  Conversion convert = (Conversion)work->pass;
  if (c >= convert->channels) return 0.0f;
  Plane from = plane_of(work, &convert->sources[c], &convert->windows[c]);
  return read_run(&from, x, y, from.offsets.x, wanted AND_IMAGES);
}
