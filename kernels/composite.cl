// Lays regions over the target, later jobs on top. A pixel in several jobs of a pass belongs to the
// last of them, which blends the others too, so no two work-items write the same pixel.

// Takes the highest bit out of 64, and returns its number.
INLINE int take_highest(uint2* bits) {
  int bit = 31 - clz((*bits).y != 0 ? (*bits).y : (*bits).x);
  bool is_high = (*bits).y != 0;
  *bits ^= is_high ? (uint2)(0, 1u << bit) : (uint2)(1u << bit, 0);
  return is_high ? 32 + bit : bit;
}

// A GPU takes channels in turns, which is a quarter of the code to compile.
#define AT_ONCE (RUN == 1 ? 1 : 4)
#define FOR_EACH_OF_TURN(i, c) \
  UNROLLED for (int i = 0, c = first; i < AT_ONCE; ++i, ++c) if (c < pass->target.channels)

// Adds a share of what a job lays down to `sums`.
INLINE void add_cover(const Plane* from, Pass pass, int first, int x, int y, Run share,
                      Run* sums WITH_IMAGES) {
  Ints wanted = share > 0.0f;
  Run weight = share;
  if (pass->unpremultiply) {
    Run alpha = read_run(from, x, y, pass->source.offsets[pass->alpha], wanted AND_IMAGES);
    weight = alpha > 0.0f ? share / alpha : (Run)0.0f;
  }
  FOR_EACH_OF_TURN(i, c) {
    sums[i] += share * pass->bias[c];
    if (from->form == kNoSamples) continue;
    Run v = read_run(from, x, y, pass->source.offsets[c], wanted AND_IMAGES);
    sums[i] += (c == pass->alpha ? share : weight) * pass->gain[c] * v;
  }
}

INLINE void lay(const Work* work, Patch patch, int first, int x, int y WITH_IMAGES) {
  Pass pass = work->pass;
  Plane from = source_of(work), to = target_of(work);
  to.form = to.form == kFloats ? kFloats : kIntegers;
  int own = work->job->own.cover.index;
  // From the top down; `showing` is how much of what lies below still shows.
  Ints columns = COLUMNS_FROM(x), owned = columns < patch.right;
  Run sums[4] = {0.0f, 0.0f, 0.0f, 0.0f}, showing = 1.0f;
  for (uint2 rest = vload2(0, work->job->own.cover.overlaps); (rest.x | rest.y) != 0;) {
    int index = take_highest(&rest);
    Job job = work->job + (index - own);
    if (y < job->top || y >= job->bottom || x >= job->right || x + RUN <= job->left) continue;
    Ints inside = owned && columns >= job->left && columns < job->right;
    if (index > own) {
      owned = owned && !inside;
    } else {
      Run share = inside ? showing * coverage(work, job, x, y) : (Run)0.0f;
      from.window = job->source;
      if (ANY(share > 0.0f)) add_cover(&from, pass, first, x, y, share, sums AND_IMAGES);
      showing -= share;
    }
    if (!ANY(owned && showing > 0.0f)) break;
  }
  owned = owned && showing < 1.0f;
  if (!ANY(owned)) return;
  if (ANY(owned && showing > 0.0f)) {
    showing /= (float)(1 << to.shift);
    FOR_EACH_OF_TURN(i, c)
    sums[i] += showing * read_run(&to, x, y, pass->target.offsets[c], owned AND_IMAGES);
  }
#if RUN == 1
  write_sample(&to, x, y, pass->target.offsets[first], sums[0], 0.5f);
#else
  write_runs(&to, pass, x, y, sums, owned);
#endif
}

KERNEL(composite) {
  BEGIN(work);
  Patch patch = patch_of(&work);
#pragma unroll 1
  for (int first = 0; first < work.pass->target.channels; first += AT_ONCE) {
    FOR_EACH_RUN(patch, x, y) lay(&work, patch, first, x, y AND_IMAGES);
  }
}
