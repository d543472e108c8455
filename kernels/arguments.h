// What the host tells a kernel. Compiled as both C++ and OpenCL C, so it holds 32-bit scalars only.
#ifndef CLVIDEO_KERNELS_ARGUMENTS_H
#define CLVIDEO_KERNELS_ARGUMENTS_H

#ifdef __cplusplus
namespace clvideo {
#endif

// A kernel's memory parameters, in order. Each launch binds the inputs that it reads to the first
// four. An image is bound to the parameter that has its plane's number.
enum { kInputMemories = 4, kOutputMemory = 4, kScratchMemory = 5 };

// How samples are read or written. A whole pixel is one vector of a kernel's LANES.
enum { kNoSamples, kIntegers, kFloats, kWholeIntegers, kWholeFloats, kFirstImage };

// What the cover kernel does with a pass.
enum { kLays, kFades, kRecombines };

// How the deinterlace kernel makes a missing row.
enum { kBwdif, kYadif, kLinear, kCubic };

enum {
  kCurveSteps = 4096,  // of an even curve
  kOctaves = 48,       // of any other, down from 1
  kOctaveBits = 6,
  kLongestPlainSum = 256,  // past this, a float sum can drift by half a 16-bit code
  kRowsAtOnce = 6,         // that a GPU loads before it waits for the first
  kCellRows = 16,          // slide.cl sums a column in cells of so many rows
  kCellsHeld = 128         // and holds at most so many of their sums at once
};

// Sample (x, y) of a job is pixel x + this.x of row this.y + y * row_step.
struct Window {
  unsigned offset;  // offset and pitch count samples
  int pitch;
  int x, y, row_step;
};

// Up to four channels of one plane.
struct Samples {
  int memory, form;
  int channels, step, offsets[4];
  int dense;  // the channels are in order and fill their pixel
  int shift, max;
};

// What the jobs of a pass share.
struct PassArguments {
  struct Samples source, target;
  int source_row;  // its samples, past which nothing may be read
  int turns;       // each tile is run so many times, once for each channel
  int lanes[4];    // of the sum that each channel of the target takes
  int reorders;    // unless those are 0, 1, 2, 3
  float gain[4], bias[4];
  int alpha, premultiply, unpremultiply;
  int dither, transposed;
  int odd_fields;
  int covering, faded_channels;
};

struct CoverArguments {
  struct PassArguments pass;
  float cell_width, cell_height, cell_top, feather;
  int columns, rows, first_row, row_step;  // of the pixels that a sample serves
  struct Window weights;                   // of a fade
};

// Pixel i lies at cell x + i * step_x.
struct MaskPlace {
  int cells;  // offset in words
  int width, height;
  float x, y, step_x, step_y;
};

struct RecombineArguments {
  struct PassArguments pass;
  struct Samples sources[3];  // after the pass's own
  struct Window windows[3];
};

struct Matrix {
  float columns[16], bias[4];
};

// A colour c lies at point gain * c + bias.
struct LutStage {
  float gain[3], bias[3];
  int points, unused;
};

struct ConvertArguments {
  struct PassArguments pass;
  int channels;
  struct Samples sources[4];  // of one channel each
  struct Window windows[4];
  struct Matrix matrix, last_matrix;
  // Offsets in words, negative when there is none.
  int lut_table, decode_table, encode_table, scene_table, tone_table;
  int clips, has_last_matrix;
  int has_fourth;  // channel, in the sources or in the target
  float gamut[9], luminance[3];
  float white, paling;
  int has_limits;
  float least[4], most[4];
};

struct DecodeResampleArguments {
  struct ConvertArguments convert;
  int left, top, right;  // of what is decoded
  // Chroma's way onto that area, if chroma_x_span is not 0.
  int chroma_x_table, chroma_x_span, chroma_y_table;
};

struct BlendArguments {
  struct ConvertArguments convert;
  int source_alpha, target_alpha;  // channels, or -1
  float source_gain, opacity;
  int replaces, is_checkered;
  float edges[4];  // left, right, top and bottom
  struct Samples below;
  struct Window below_window;
  float below_gain;
};

struct DeinterlaceArguments {
  struct PassArguments pass;
  struct Samples fields[5];
  struct Window windows[5];
  int rows[5];
  int method, parity, height;
  int steps[2];
};

// Output j is centred on origin + j * step. Fractions count 2^-32, and the step's second 2^-64.
struct TableArguments {
  int table, curve_table;  // offsets in words; with no curve, every tap weighs the same
  int outputs, span, taps;
  int begin, end;  // of the source
  int origin, step, reach;
  unsigned origin_fraction, step_fraction[2], reach_fraction;
  float scale;  // from a distance to the curve's 0..1
};

struct FilterJob {
  int x_table, x_span, y_table, y_span;
  int factor, decimated_left, decimated_right;  // the x table's decimation, or zeros
  int row_bits;  // a GPU's tile has 2^row_bits quads for each block of rows
};

struct SlideJob {
  int length, radius;
  float end_weight;
  int first_row, end_row;  // of the source, past which it may not read
};

struct CoverJob {
  float centre_x, centre_y, radius_x, radius_y;
  int ellipse;
  int mask;              // a MaskPlace so many words after its pass, or 0
  int index;             // in its pass
  unsigned overlaps[2];  // one bit for each job of the pass that meets this one
};

// One rectangle of work. A launch runs a list of them, from any number of passes.
struct JobArguments {
  int first_tile;  // of the launch's work-groups
  int tile_count, tiles_across, tile_width, tile_height;
  int pass;  // so many words after the launch's `passes`
  int left, top, right, bottom;
  struct Window source, target;
  union {
    struct FilterJob filter;
    struct SlideJob slide;
    struct CoverJob cover;
  } own;
};

// Offsets are in words, into the buffer of tables.
struct LaunchArguments {
  unsigned passes, jobs;
  int job_count;
};

#ifdef __cplusplus
}  // namespace clvideo
#endif

#endif
