// Shares out the pixels of a job that needs no neighbours. A work-item takes a patch of
// PATCH_WIDTH by PATCH_HEIGHT, and a work-group has GROUP_COLUMNS patches side by side.

typedef struct {
  int left, top, right, bottom;
} Patch;

INLINE Patch patch_of(global const Job* job) {
  // From the bottom up: the end of an upload is the part still in the cache.
  uint tile = get_num_groups(0) - 1 - get_group_id(0), item = get_local_id(0);
  int down = tile / job->tiles_across, across = tile - down * job->tiles_across;
  Patch patch;
  patch.left = job->left + (across * GROUP_COLUMNS + item % GROUP_COLUMNS) * PATCH_WIDTH;
  patch.top =
      job->top + (down * (GROUP_SIZE / GROUP_COLUMNS) + item / GROUP_COLUMNS) * PATCH_HEIGHT;
  patch.right = min(patch.left + PATCH_WIDTH, job->right);
  patch.bottom = min(patch.top + PATCH_HEIGHT, job->bottom);
  return patch;
}

#if PATCH_WIDTH == 1
#define FOR_EACH_COLUMN(patch, x) for (int x = patch.left, once = x < patch.right; once; once = 0)
#else
#define FOR_EACH_COLUMN(patch, x) for (int x = patch.left; x < patch.right; ++x)
#endif
#define FOR_EACH_PIXEL(patch, x, y) \
  for (int y = patch.top; y < patch.bottom; ++y) FOR_EACH_COLUMN(patch, x)
