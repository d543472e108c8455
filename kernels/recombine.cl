// Finishes a blur that leaves out the regions which stay sharp: see Recombine in
// plugin/plan/plan.hpp.

typedef global const struct RecombineArguments* Recombining;

#define LEAST_TOTAL (1.0f / 256.0f)

INLINE Plane scratch_of(const Work* work, int index) {
  Recombining pass = (Recombining)work->pass;
  Plane plane = plane_of(work, &pass->sources[index], pass->windows[index]);
  plane.memory = work->memories.scratch;
  plane.form = kFloats;
  return plane;
}

KERNEL(recombine) {
  BEGIN(work);
  Pass pass = work.pass;
  Patch patch = patch_of(&work);
  Plane from = source_of(&work), to = target_of(&work);
  Plane sums = scratch_of(&work, 0), totals = scratch_of(&work, 1), weights = scratch_of(&work, 2);
  to.form = kIntegers;
  float to_codes = 1.0f / (1 << to.shift);
  FOR_EACH_RUN(patch, x, y) {
    Ints wanted = COLUMNS_FROM(x) < patch.right;
    Run weight = read_run(&weights, x, y, 0, wanted AND_IMAGES);
    Run total = read_run(&totals, x, y, 0, wanted AND_IMAGES), alpha = total;
    if (pass->unpremultiply)
      alpha = read_run(&sums, x, y, PICK(sums.offsets, pass->alpha), wanted AND_IMAGES);
    Run v[4] = {0.0f, 0.0f, 0.0f, 0.0f};
    FOR_EACH_CHANNEL(c) {
      if (c >= pass->target.channels) continue;
      Run sharp = pass->gain[c] * read_run(&from, x, y, PICK(from.offsets, c), wanted AND_IMAGES);
      Run plain = read_run(&to, x, y, PICK(to.offsets, c), wanted AND_IMAGES);
      Run sum = read_run(&sums, x, y, PICK(sums.offsets, c), wanted AND_IMAGES);
      Run blurred =
          total < LEAST_TOTAL ? plain : sum / fmax(c == pass->alpha ? total : alpha, 1e-20f);
      v[c] = sharp + weight * (blurred * to_codes - sharp);
    }
    write_runs(&to, pass, x, y, v, wanted);
  }
}
