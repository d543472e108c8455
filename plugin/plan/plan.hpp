// A plan is everything that a device does to a frame, as a value: a list of kernel launches.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <span>
#include <variant>
#include <vector>

#include "kernels/arguments.h"
#include "plan/geometry.hpp"
#include "plan/picture.hpp"
#include "plan/tables.hpp"

namespace clvideo {

enum class Surface { input, output, scratch };

// Up to four channels of one plane. Scratch samples are floats, or those of an unpacked frame.
struct View {
  Surface surface = Surface::scratch;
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

// One rectangle of a pass, and where it lies in the pass's first source and in its target.
struct Job {
  Rect area;
  Window source{.row_step = 1};
  Window target{.row_step = 1};
};

// From what a kernel sums to the target's codes, channel by channel.
struct Levels {
  std::array<float, 4> gain{1, 1, 1, 1};
  std::array<float, 4> bias{};

  bool operator==(const Levels&) const = default;
};

constexpr int kNoChannel = -1;

struct Resample {
  static constexpr const char* kName = "resample";
  // The area counts table outputs.
  struct Job : clvideo::Job {
    BlocksPtr x;
    BlocksPtr y;
    FetchesPtr x_fetches;  // the same filter for a sampler, where one is exact enough
    FetchesPtr y_fetches;
  };

  int premultiply = kNoChannel;  // the alpha channel
  int unpremultiply = kNoChannel;
  bool dither = false;
  bool transposed = false;  // writes output (x, y) at (y, x)
  Levels levels;
  std::vector<Job> jobs;
};

struct Copy {
  static constexpr const char* kName = "copy";

  std::vector<Job> jobs;
};

// Has no source.
struct Fill {
  static constexpr const char* kName = "fill";

  std::array<float, 4> codes{};
  std::vector<Job> jobs;
};

struct Mix {
  static constexpr const char* kName = "mix";

  std::array<float, 16> matrix{};  // a column for each source channel
  std::array<float, 4> bias{};
  CurvePtr decode;
  CurvePtr encode;
  bool dither = false;
  std::vector<Job> jobs;
};

// Without a source, it lays down the bias.
struct Composite {
  static constexpr const char* kName = "composite";
  static constexpr size_t kMaxJobs = 64;
  struct Job : clvideo::Job {
    Box shape;  // in luma pixels
    bool ellipse = false;
    uint64_t overlaps = 0;  // a bit for each job of the pass
  };

  int unpremultiply = kNoChannel;
  Levels levels;
  Box cell;  // the first sample's, in luma pixels
  double feather = 0;
  std::vector<Job> jobs;
};

// These two count in the groups that kernels/pack.cl describes.
struct Unpack {
  static constexpr const char* kName = "unpack";

  std::vector<Job> jobs;
};

struct Pack {
  static constexpr const char* kName = "pack";

  int odd_fields = 0;  // in a row; the rest of its last group is zeros
  std::vector<Job> jobs;
};

struct Pass {
  std::vector<View> sources;
  View target;
  std::variant<Resample, Copy, Fill, Mix, Composite, Unpack, Pack> operation;

  size_t job_count() const;
};

// With no passes, the frame is to go through untouched.
struct Plan {
  std::vector<Pass> passes;
  size_t scratch_samples = 0;  // floats
};

// A line for each pass and one for each of its jobs.
std::ostream& operator<<(std::ostream& out, const Plan& plan);

// Asserts that no job reaches outside these planes, or the scratch.
void check_bounds(const Plan& plan, std::span<const PlaneShape> input,
                  std::span<const PlaneShape> output);

// Throws if kernels could not count so many samples.
void check_scratch(size_t samples);

class PlanBuilder {
 public:
  // Drops jobs with no area, and a pass with no jobs.
  void add(Pass pass);

  // Scratch for an area, addressed by the area's own coordinates.
  Window allocate(const Rect& area, int channels);
  size_t scratch_in_use() const { return scratch_in_use_; }
  // Frees what was allocated since scratch_in_use() returned `mark`.
  void release_to(size_t mark) { scratch_in_use_ = mark; }

  const std::vector<Pass>& passes() const { return plan_.passes; }
  Plan finish() { return std::move(plan_); }

 private:
  Plan plan_;
  size_t scratch_in_use_ = 0;
};

}  // namespace clvideo
