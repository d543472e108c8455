// Makes tables of weights, as tile.cl reads them, for a picture that may move on every frame. It
// follows scale_weights() in plugin/plan/scale/scale_filter.cpp. A work-item makes one output.

typedef global const struct TableArguments* Sampling;

// A whole number and 32 bits of fraction.
typedef struct {
  int whole;
  uint fraction;
} Position;

INLINE Position centre_of(Sampling table, uint output) {
  uint fine = mul_hi(output, table->step_fraction[1]), coarse = output * table->step_fraction[0];
  uint sum = coarse + fine, fraction = sum + table->origin_fraction;
  int carries = (int)mul_hi(output, table->step_fraction[0]) + (sum < coarse) + (fraction < sum);
  Position centre = {table->origin + (int)output * table->step + carries, fraction};
  return centre;
}

INLINE int first_tap(Sampling table, Position centre) {
  return centre.whole - table->reach + (centre.fraction > table->reach_fraction);
}

KERNEL(weigh) {
  BEGIN(work);
  Sampling table = (Sampling)work.pass;
  int span = table->span;
  Patch patch = patch_of(&work);
  FOR_EACH_RUN(patch, j, row) {
    // Spare lanes repeat the last output, so that they compute something finite.
    int lowest = table->step < 0 ? j | 3 : j & -4;
    int start = clamp(first_tap(table, centre_of(table, min(lowest, table->outputs - 1))),
                      table->begin, table->end - span);
    Position centre = centre_of(table, min(j, table->outputs - 1));
    int first = first_tap(table, centre);
    int last = centre.whole + table->reach + (centre.fraction > ~table->reach_fraction);

    global int* header = (global int*)output + table->table + (j & -4);
    int offset = work.job->right / 4 + j / 4 * span;
    if (j % 4 == 0) header[0] = start, header[1] = offset, header[3] = table->taps;
    ((global uchar*)header)[8 + j % 4] = clamp(first - start, 0, span - table->taps);

    global float* weights = (global float*)output + table->table + 4 * offset + j % 4;
#pragma unroll 1
    for (int tap = 0; tap < span; ++tap) weights[4 * tap] = 0.0f;
    float sum = 0.0f, fraction = centre.fraction * 0x1p-32f;
#pragma unroll 1
    for (int tap = first; tap <= last; ++tap) {
      float distance = fabs((tap - centre.whole) - fraction) * table->scale;
      float weight = table->curve_table < 0
                         ? 1.0f
                         : look_up_evenly(tables + table->curve_table, saturated(distance));
      // Taps past the window go to its edge.
      weights[4 * clamp(tap - start, 0, span - 1)] += weight;
      sum += weight;
    }
    // Lanczos sharpening can cancel the whole sum, leaving nothing to normalise.
    int nearest = clamp(centre.whole + (fraction >= 0.5f) - start, 0, span - 1);
#pragma unroll 1
    for (int tap = 0; tap < span; ++tap)
      weights[4 * tap] = fabs(sum) < 1e-6f ? tap == nearest : weights[4 * tap] / sum;
  }
}
