// Lays regions over the target, later jobs on top. A pixel in several jobs belongs to the last of
// them, which blends the others too, so no two work-items write the same pixel.

INLINE bool holds(global const Job* job, int x, int y) {
  return x >= job->left && x < job->right && y >= job->top && y < job->bottom;
}

// 1 where any part of the sample's cell is in the shape, falling to 0 across the feather.
INLINE float coverage(global const Job* job, const Pass* pass, int x, int y) {
  float2 cell = (float2)(pass->cell_width, pass->cell_height);
  float2 radius = (float2)(job->radius_x, job->radius_y);
  float2 centre = (float2)(x + 0.5f, y + 0.5f) * cell + (float2)(0.0f, pass->cell_top);
  float2 offset = fabs(centre - (float2)(job->centre_x, job->centre_y));
  float outside;
  if (job->ellipse) {
    offset = fmax(offset - 0.5f * cell, 0.0f);
    float2 scaled = offset / radius;
    float reach = scaled.x * scaled.x + scaled.y * scaled.y;
    if (reach <= 1.0f) return 1.0f;
    outside = length(offset) * (1.0f - rsqrt(reach));
  } else {
    if (offset.x <= radius.x && offset.y <= radius.y) return 1.0f;
    outside = length(fmax(offset - radius, 0.0f));
  }
  return outside < pass->feather ? 1.0f - outside / pass->feather : 0.0f;
}

INLINE float4 read_target(TARGET target, const Pass* pass, Window window, int x, int y) {
  global const TARGET_TYPE* p = target + sample_index(window, TARGET_STEP, x, y);
  int4 samples = (int4)(p[TARGET_0], p[TARGET_1], p[TARGET_2], p[TARGET_3]);
  return convert_float4(samples >> pass->target_shift & (int)pass->target_max);
}

INLINE int highest_bit(ulong bits) {
  return 63 - (int)clz(bits);
}

INLINE float4 read_cover(SOURCE source, const Pass* pass, Window window, int x, int y) {
  return finish_sum(SOURCES > 0 ? read_pixel(source, pass, window, x, y) : (float4)0.0f, pass);
}

// A hard-edged rectangle hides all below it, so it is copied in runs between the jobs above it.
INLINE void lay_solid(SOURCE source, TARGET target, const Pass* pass, global const Job* jobs,
                      int own, ulong above, Patch patch) {
  Window from = source_window(jobs + own, pass), to = target_window(jobs + own, pass);
  for (int y = patch.top; y < patch.bottom; ++y) {
    for (int x = patch.left; x < patch.right;) {
      int end = patch.right, resume = x;
      for (ulong rest = above; rest != 0; rest ^= 1ul << highest_bit(rest)) {
        global const Job* job = jobs + highest_bit(rest);
        if (holds(job, x, y)) resume = max(resume, job->right);
        if (job->left > x && holds(job, job->left, y)) end = min(end, job->left);
      }
      if (resume > x) {
        x = resume;
        continue;
      }
      for (; x < end; ++x)
        write_pixel(target, pass, to, x, y, read_cover(source, pass, from, x, y));
    }
  }
}

KERNEL(composite) {
  const Pass* pass = &arguments;
  int own = get_group_id(1);
  global const Job* jobs = jobs_of(tables, pass);
  Patch patch = patch_of(jobs + own);
  Window window = target_window(jobs + own, pass);
  ulong overlaps = (ulong)jobs[own].overlaps_high << 32 | jobs[own].overlaps_low | 1ul << own;

  if (pass->feather == 0.0f && !jobs[own].ellipse) {
    lay_solid(source, target, pass, jobs, own, overlaps & ~1ul << own, patch);
    return;
  }
  FOR_EACH_PIXEL(patch, x, y) {
    // From the top down; `showing` is how much of what lies below still shows.
    float4 sum = 0.0f;
    float showing = 1.0f;
    for (ulong rest = overlaps; rest != 0 && showing > 0.0f;) {
      int index = highest_bit(rest);
      rest ^= 1ul << index;
      global const Job* job = jobs + index;
      if (!holds(job, x, y)) continue;
      if (index > own) break;
      float share = showing * coverage(job, pass, x, y);
      if (share == 0.0f) continue;
      sum += share * read_cover(source, pass, source_window(job, pass), x, y);
      showing -= share;
    }
    if (showing == 1.0f) continue;
    if (showing > 0.0f) sum += showing * read_target(target, pass, window, x, y);
    write_pixel(target, pass, window, x, y, sum);
  }
}
