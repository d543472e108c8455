// The first and the last step of a blur that leaves out the regions which stay sharp: Fade and
// Recombine in plugin/plan/plan.hpp. They are part of cover.cl's kernel, and take channels in
// turns, to be quick to build.

typedef global const struct RecombineArguments* Recombining;

#define LEAST_TOTAL (1.0f / 256.0f)
#define FOR_EACH_TURN(pass, c) _Pragma("unroll 1") for (int c = 0; c < (pass)->target.channels; ++c)

INLINE Plane scratch_of(const Work* work, int index) {
  Recombining pass = (Recombining)work->pass;
  Plane plane = plane_of(work, &pass->sources[index], &pass->windows[index]);
  plane.memory = work->memories.scratch;
  plane.form = kFloats;
  return plane;
}

INLINE Run source_run(const Plane* from, Pass pass, int x, int y, int c, Ints wanted WITH_IMAGES) {
  if (from->form == kNoSamples) return pass->bias[c];
  return pass->gain[c] * read_run(from, x, y, pass->source.offsets[c], wanted AND_IMAGES);
}

// `showing` is what the regions leave uncovered.
INLINE void fade(const Plane* from, const Plane* to, Pass pass, int x, int y, Run showing,
                 Ints wanted WITH_IMAGES) {
  FOR_EACH_TURN(pass, c) {
    Run v = source_run(from, pass, x, y, c, wanted AND_IMAGES);
    if (pass->faded_channels >> c & 1) v *= showing;
    write_run(to, x, y, pass->target.offsets[c], v, ROUNDING, wanted);
  }
  // Copy and Fill run here too, and their arguments end before the weights.
  if (pass->faded_channels == 0) return;
  Plane weights = *to;
  weights.form = kFloats;
  weights.step = 1;
  set_window(&weights, &((Covering)pass)->weights);
  write_run(&weights, x, y, 0, showing, 0.0f, wanted);
}

INLINE void recombine(const Work* work, Patch patch WITH_IMAGES) {
  Pass pass = work->pass;
  Plane from = source_of(work), to = target_of(work);
  Plane sums = scratch_of(work, 0), totals = scratch_of(work, 1), weights = scratch_of(work, 2);
  to.form = kIntegers;
  float to_codes = 1.0f / (1 << to.shift);
  FOR_EACH_RUN(patch, x, y) {
    Ints wanted = COLUMNS_FROM(x) < patch.right;
    Run weight = read_run(&weights, x, y, 0, wanted AND_IMAGES);
    Run total = read_run(&totals, x, y, 0, wanted AND_IMAGES), alpha = total;
    if (pass->unpremultiply)
      alpha = read_run(&sums, x, y, PICK(sums.offsets, pass->alpha), wanted AND_IMAGES);
    FOR_EACH_TURN(pass, c) {
      Run sharp = source_run(&from, pass, x, y, c, wanted AND_IMAGES);
      Run plain = read_run(&to, x, y, pass->target.offsets[c], wanted AND_IMAGES);
      Run sum = read_run(&sums, x, y, PICK(sums.offsets, c), wanted AND_IMAGES);
      Run blurred =
          total < LEAST_TOTAL ? plain : sum / fmax(c == pass->alpha ? total : alpha, 1e-20f);
      write_run(&to, x, y, pass->target.offsets[c], sharp + weight * (blurred * to_codes - sharp),
                ROUNDING, wanted);
    }
  }
}
