// Paints rectangles in one colour, the pass's bias.
KERNEL(fill) {
  const Pass* pass = &arguments;
  global const Job* job = jobs_of(tables, pass) + get_group_id(1);
  Patch patch = patch_of(job);
  Window window = target_window(job, pass);
  FOR_EACH_PIXEL(patch, x, y) write_pixel(target, pass, window, x, y, four_of(pass->bias));
}
