// A plan is everything that a device does to a frame, as a value: a list of kernel launches.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <vector>

#include "plan/geometry.hpp"
#include "plan/picture.hpp"
#include "plan/weights.hpp"
#include "kernels/arguments.h"

namespace clvideo {

enum class Surface { none, input, output, scratch };

// Up to four channels of one plane. Scratch samples are floats.
struct View {
  Surface surface = Surface::none;
  int plane = 0;
  int sample_bytes = 4;
  int channels = 1;
  int step = 1;
  std::array<int, 4> offsets{};
  int depth = 8;
  int shift = 0;

  // Adjacent channels in order, filling their pixel.
  static View packed(Surface surface, int plane, int sample_bytes, int channels);
};

// Jobs that cover others carry one bit for each job of their pass.
constexpr size_t kMaxCompositeJobs = 64;

struct Job {
  Rect area;
  Window source{.row_step = 1};
  Window target{.row_step = 1};

  // resample. The area counts table outputs.
  TablePtr x_table;
  TablePtr y_table;
  TablePtr x_fetches;  // the same filter for a sampler, where one is exact enough
  TablePtr y_fetches;

  // composite
  Box shape;  // in luma pixels
  bool ellipse = false;
  uint64_t overlaps = 0;
};

enum class Operation { resample, copy, fill, mix, composite };

struct Pass {
  Operation operation = Operation::resample;
  View source;
  View target;
  int premultiply = -1;  // the alpha channel, or none
  int unpremultiply = -1;
  bool dither = false;
  bool transposed = false;  // resample writes output (x, y) at (y, x)
  std::array<float, 4> gain{1, 1, 1, 1};
  std::array<float, 4> bias{};

  // mix. Four columns, one for each source channel, which take the place of the gain.
  std::array<float, 16> matrix{};
  TablePtr decode;
  TablePtr encode;

  // composite
  Box cell;  // the first sample's, in luma pixels
  double feather = 0;

  std::vector<Job> jobs;
};

// With no passes, the frame is to go through untouched.
struct Plan {
  std::vector<Pass> passes;
  size_t scratch_samples = 0;
};

std::ostream& operator<<(std::ostream& out, const Plan& plan);

class PlanBuilder {
 public:
  // Drops jobs with no area, and a pass with no jobs.
  void add(Pass pass);
  void add_copy_of_planes(const Picture& picture);

  // Scratch for an area, addressed by the area's own coordinates.
  Window allocate(const Rect& area, int channels);
  size_t scratch_in_use() const { return scratch_in_use_; }
  // Frees what was allocated since scratch_in_use() returned `mark`.
  void release_to(size_t mark) { scratch_in_use_ = mark; }

  const std::vector<Pass>& passes() const { return plan_.passes; }
  // Adds what every output needs last.
  Plan finish(const Picture& output);

 private:
  Plan plan_;
  size_t scratch_in_use_ = 0;
};

}  // namespace clvideo
