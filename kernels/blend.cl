// Converts sources that lie on the target's grid, and lays them over what the target holds.

typedef global const struct BlendArguments* Blending;

// The sources' integers may be of another size than the target's.
INLINE Run read_back(const Plane* plane, int x, int y, int offset, Ints wanted) {
  global const TARGET_TYPE* p = PIXEL_AT(TARGET_TYPE, plane, x, y) + offset;
  Ints codes = 0;
#if RUN == 16
  if (plane->step == 1 && ALL(wanted))
    return TO_RUN(TO_INTS(vload16(0, p)) >> plane->shift & plane->max);
#endif
  UNROLLED for (int i = 0; i < RUN; ++i) {
    if (INT_AT(wanted, i)) ((int*)&codes)[i] = p[i * RUN_STEP * plane->step];
  }
  return TO_RUN(codes >> plane->shift & plane->max);
}

INLINE Run alpha_below(const Work* work, int x, int y, Ints wanted WITH_IMAGES) {
  Blending pass = (Blending)work->pass;
  if (pass->below.form == kNoSamples) return 1.0f;
  Plane below = plane_of(work, &pass->below, &pass->below_window);
  if (below.form != kFloats)
    return pass->below_gain * read_back(&below, x, y, below.offsets.x, wanted);
  below.form = kFloats;
  return pass->below_gain * read_run(&below, x, y, below.offsets.x, wanted AND_IMAGES);
}

// How much of each sample lies inside the picture.
INLINE Run share_inside(Blending pass, Job job, Ints columns, int y) {
  float down =
      (y == job->top ? pass->edges[2] : 1.0f) * (y == job->bottom - 1 ? pass->edges[3] : 1.0f);
  return down * (columns == job->left ? (Run)pass->edges[0] : (Run)1.0f) *
         (columns == job->right - 1 ? (Run)pass->edges[1] : (Run)1.0f);
}

KERNEL(blend) {
  BEGIN(work);
  Blending pass = (Blending)work.pass;
  Patch patch = patch_of(&work);
  Plane to = target_of(&work);
  to.form = kIntegers;
  FOR_EACH_RUN(patch, x, y) {
    Ints columns = COLUMNS_FROM(x), wanted = columns < patch.right;
    Run in[4], v[4], alpha = 1.0f;
    FOR_EACH_CHANNEL(c) {
      in[c] = read_channel(&work, c, x, y, wanted AND_IMAGES);
      if (c == pass->source_alpha) alpha = saturated(pass->source_gain * in[c]);
    }
    if (pass->is_checkered) in[0] = TO_RUN((columns ^ y) >> 3 & 1);
    Run inside = share_inside(pass, work.job, columns, y), laid = pass->opacity * alpha * inside;
    if (!pass->replaces && !ANY(wanted && laid > 0.0f)) continue;

    apply(&pass->convert, &pass->convert.matrix, in, v);
    Run left = 1.0f - (pass->replaces ? inside : laid);
    Run total = laid + left * alpha_below(&work, x, y, wanted AND_IMAGES);
    Run share = total > 0.0f ? laid / fmax(total, 1e-20f) : 1.0f - left;
    FOR_EACH_CHANNEL(c) {
      if (c == pass->target_alpha) {
        v[c] = total * to.max;
      } else if (c < work.pass->target.channels) {
        Run below = read_back(&to, x, y, PICK(to.offsets, c), wanted);
        v[c] = below + share * (v[c] - below);
      }
    }
    write_runs(&to, work.pass, x, y, v, wanted);
  }
}
