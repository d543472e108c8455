// The first and the last step of a blur that leaves out the regions which stay sharp: Fade and
// Recombine in plugin/plan/plan.hpp. They share a program, and take channels in turns, to be quick
// to build.

typedef global const struct RecombineArguments* Recombining;

#define LEAST_TOTAL (1.0f / 256.0f)
#define FOR_EACH_TURN(pass, c) _Pragma("unroll 1") for (int c = 0; c < (pass)->target.channels; ++c)

// The regions are the jobs after this one, which have no tiles of their own.
INLINE Run uncovered(const Work* work, int x, int y) {
  Run showing = 1.0f;
  Ints columns = COLUMNS_FROM(x);
#pragma unroll 1
  for (Job job = work->job + 1; job <= work->job + work->pass->fading_jobs; ++job) {
    if (y < job->top || y >= job->bottom || x >= job->right || x + RUN * RUN_STEP <= job->left)
      continue;
    Ints inside = columns >= job->left && columns < job->right;
    showing *= inside ? 1.0f - coverage(work, job, x, y) : (Run)1.0f;
  }
  return showing;
}

INLINE Plane scratch_of(const Work* work, int index) {
  Recombining pass = (Recombining)work->pass;
  Plane plane = plane_of(work, &pass->sources[index], pass->windows[index]);
  plane.memory = work->memories.scratch;
  plane.form = kFloats;
  return plane;
}

INLINE Run source_run(const Plane* from, Pass pass, int x, int y, int c, Ints wanted WITH_IMAGES) {
  if (from->form == kNoSamples) return pass->bias[c];
  return pass->gain[c] * read_run(from, x, y, pass->source.offsets[c], wanted AND_IMAGES);
}

INLINE void fade(const Work* work, Patch patch WITH_IMAGES) {
  Pass pass = work->pass;
  Plane from = source_of(work), to = target_of(work);
  to.form = kFloats;
  FOR_EACH_RUN(patch, x, y) {
    Ints wanted = COLUMNS_FROM(x) < patch.right;
    Run showing = uncovered(work, x, y);
    FOR_EACH_TURN(pass, c) {
      Run v = source_run(&from, pass, x, y, c, wanted AND_IMAGES);
      if (pass->faded_channels >> c & 1) v *= showing;
      write_run(&to, x, y, pass->target.offsets[c], v, 0.5f, wanted);
    }
  }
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
                0.5f, wanted);
    }
  }
}

KERNEL(background) {
  BEGIN(work);
  if (work.pass->faded_channels != 0) {
    fade(&work, patch_of(&work) AND_IMAGES);
  } else {
    recombine(&work, patch_of(&work) AND_IMAGES);
  }
}
