// What the host tells a kernel. Compiled as both C++ and OpenCL C, so it holds 32-bit scalars only.
#ifndef CLVIDEO_KERNELS_ARGUMENTS_H
#define CLVIDEO_KERNELS_ARGUMENTS_H

#ifdef __cplusplus
namespace clvideo {
#endif

// Sample (x, y) of a job is pixel x + this.x of row this.y + y * row_step.
struct Window {
  unsigned offset;  // offset and pitch count samples
  int pitch;
  int x, y, row_step;
};

// One rectangle of work. A launch runs many, one for each index of its second dimension.
struct JobArguments {
  int left, top, right, bottom;
  int tiles_across, tile_count, tile_width;
  struct Window source, target;

  int x_table, x_span, y_table, y_span;

  float centre_x, centre_y, radius_x, radius_y;
  int ellipse;
  unsigned overlaps_low, overlaps_high;  // one bit for each job of the launch that meets this one
};

// What the jobs of a launch share.
struct PassArguments {
  unsigned jobs;  // like the tables, an offset in words into the buffer of tables
  // A frame's plane can lie elsewhere on every frame, so its jobs leave these two out.
  unsigned source_offset, target_offset;
  int source_pitch, target_pitch;

  unsigned source_mask;
  int target_shift;
  float target_max;
  float gain[4], bias[4];

  float matrix[16];
  int decode_table, encode_table;  // negative when there is none

  float cell_width, cell_height, cell_top, feather;

  int odd_fields;
};

enum { kCurveSteps = 4096, kLongestPlainSum = 128, kSourceParameters = 1 };

#ifdef __cplusplus
}  // namespace clvideo
#endif

#endif
