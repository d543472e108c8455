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
    Plane sums = *from;
    sums.form = kFloats;  // as all that is premultiplied
    Run alpha = read_run(&sums, x, y, pass->source.offsets[pass->alpha], wanted AND_IMAGES);
    weight = alpha > 0.0f ? share / alpha : (Run)0.0f;
  }
  FOR_EACH_OF_TURN(i, c) {
    sums[i] += share * pass->bias[c];
    if (from->form == kNoSamples) continue;
    Run v = read_run(from, x, y, pass->source.offsets[c], wanted AND_IMAGES);
    sums[i] += (c == pass->alpha ? share : weight) * pass->gain[c] * v;
  }
}

// Goes down through the jobs that meet this one, and returns how much of what lies below them still
// shows. Those of a fade lay nothing down, and own nothing.
INLINE Run go_down(const Work* work, bool lays, Plane from, int first, int x, int y, Ints* owned,
                   Run* sums WITH_IMAGES) {
  int own = work->job->own.cover.index;
  Ints columns = COLUMNS_FROM(x);
  Run showing = 1.0f;
  for (uint2 rest = vload2(0, work->job->own.cover.overlaps); (rest.x | rest.y) != 0;) {
    int index = take_highest(&rest);
    Job job = work->job + (index - own);
    if (y < job->top || y >= job->bottom || x >= job->right || x + RUN <= job->left) continue;
    Ints inside = *owned && columns >= job->left && columns < job->right;
    if (lays && index > own) {
      *owned = *owned && !inside;
    } else {
      Run share = inside ? showing * coverage(work, job, x, y) : (Run)0.0f;
      set_window(&from, &job->source);
      if (lays && ANY(share > 0.0f))
        add_cover(&from, work->pass, first, x, y, share, sums AND_IMAGES);
      showing -= share;
    }
    if (!ANY(*owned && showing > 0.0f)) break;
  }
  return showing;
}

INLINE void lay(Plane to, Pass pass, int first, int x, int y, Run showing, Ints owned,
                Run* sums WITH_IMAGES) {
  to.form = to.form == kFloats ? kFloats : kIntegers;
  owned = owned && showing < 1.0f;
  if (!ANY(owned)) return;
  if (ANY(owned && showing > 0.0f)) {
    showing /= (float)(1 << to.shift);
    FOR_EACH_OF_TURN(i, c)
    sums[i] += showing * read_run(&to, x, y, pass->target.offsets[c], owned AND_IMAGES);
  }
#if RUN == 1
  write_sample(&to, x, y, pass->target.offsets[first], sums[0], ROUNDING);
#else
  write_runs(&to, pass, x, y, sums, owned);
#endif
}

INLINE void cover_patch(const Work* work, Patch patch, bool fades WITH_IMAGES) {
  Plane from = source_of(work), to = target_of(work);
#pragma unroll 1
  for (int first = 0; first < (fades ? 1 : work->pass->target.channels); first += AT_ONCE) {
    FOR_EACH_RUN(patch, x, y) {
      Ints owned = COLUMNS_FROM(x) < patch.right;
      Run sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
      Run showing = go_down(work, !fades, from, first, x, y, &owned, sums AND_IMAGES);
      if (fades) {
        fade(&from, &to, work->pass, x, y, showing, owned AND_IMAGES);
      } else {
        lay(to, work->pass, first, x, y, showing, owned, sums AND_IMAGES);
      }
    }
  }
}

KERNEL(cover) {
  BEGIN(work);
  int covering = work.pass->covering;
  Patch patch = patch_of(&work);
  if (covering == kRecombines) {
    recombine(&work, patch AND_IMAGES);
  } else if (RUN > 1 && covering == kFades) {
    // A CPU fades a tenth faster in a loop of its own.
    cover_patch(&work, patch, true AND_IMAGES);
  } else {
    cover_patch(&work, patch, covering == kFades AND_IMAGES);
  }
}
