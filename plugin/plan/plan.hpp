// A plan is everything that a device does to a frame, as a value: a list of passes.
#pragma once

#include <array>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "base/geometry.hpp"
#include "kernels/arguments.h"
#include "picture/picture.hpp"
#include "shapes/mask.hpp"
#include "tables/lut.hpp"
#include "tables/tables.hpp"

namespace clvideo {

// Which memory a view is of. A plan has any number of inputs, one output and its own scratch.
class FrameId {
 public:
  FrameId() = default;
  static constexpr FrameId input(int index) { return FrameId(index); }
  static constexpr FrameId output() { return FrameId(kOutput); }
  static constexpr FrameId scratch() { return FrameId(kScratch); }

  bool is_input() const { return number_ >= 0; }
  bool is_scratch() const { return number_ == kScratch; }
  int input_index() const { return number_; }
  bool operator==(const FrameId&) const = default;

 private:
  static constexpr int kOutput = -1;
  static constexpr int kScratch = -2;

  constexpr explicit FrameId(int number) : number_(number) {}

  int number_ = kScratch;
};

// Up to four channels of one plane. Scratch samples are floats, or those of an unpacked frame.
struct View {
  FrameId frame;
  int plane = 0;
  SampleType type = SampleType::f32;
  int channels = 1;
  int step = 1;
  std::array<int, 4> offsets{};
  int depth = 8;
  int shift = 0;

  // Adjacent channels in order, filling their pixel.
  static View packed(FrameId frame, int plane, SampleType type, int channels);
  static View floats(int channels) {
    return packed(FrameId::scratch(), 0, SampleType::f32, channels);
  }
  // Whether it holds the results of an earlier stage, and not the samples of a frame.
  bool is_intermediate() const { return frame.is_scratch() && type == SampleType::f32; }
  // Scratch in which each channel has a stretch of the row to itself.
  bool is_planar_scratch() const { return is_intermediate() && step == 1; }
};

// One rectangle of a pass, and where it lies in the pass's first source and in its target.
struct Job {
  Rect area;
  Window source{.row_step = 1};
  Window target{.row_step = 1};
};

// A job that reads the same area of up to four sources.
struct JoinJob : Job {
  std::array<Window, 3> other_sources{};

  Window& window_in(size_t index) { return index == 0 ? source : other_sources.at(index - 1); }
  const Window& window_in(size_t index) const {
    return index == 0 ? source : other_sources.at(index - 1);
  }
};

// From what a kernel sums to the target's codes, channel by channel.
struct Levels {
  std::array<float, 4> gain{1, 1, 1, 1};
  std::array<float, 4> bias{};

  bool operator==(const Levels&) const = default;
};

constexpr int kNoChannel = -1;

// What a filter does to pixels before it sums them, and after.
struct Summing {
  int alpha = kNoChannel;  // of the source, if any stage of the filter weights by it
  bool premultiply = false;
  bool unpremultiply = false;
  bool dither = false;
  bool transposed = false;  // writes output (x, y) at (y, x)
  Levels levels;
};

struct Resample : Summing {
  static constexpr const char* kName = "resample";
  // The area counts table outputs.
  struct Job : clvideo::Job {
    Job(const clvideo::Job& place, const BlockTable* across, const BlockTable* down)
        : clvideo::Job(place), x(across), y(down), read{x->sources(area.x), y->sources(area.y)} {}

    const BlockTable* x;
    const BlockTable* y;
    Rect read;
    // The same filter for a sampler, where one is exact enough.
    const FetchTable* x_fetches = nullptr;
    const FetchTable* y_fetches = nullptr;
  };

  std::vector<Job> jobs;
};

// A box filter down columns that are mirrored at their ends.
struct SlidingBox {
  static constexpr int kLeastRadius = kCellRows / 2 - 1;

  int length = 0;
  int radius = 0;
  double end_weight = 0;  // of the sample past the radius

  // The rows that make these outputs.
  Range sources(Range outputs) const {
    return Range{outputs.begin - radius - 1, outputs.end + radius + 1}.within({0, length});
  }
  bool operator==(const SlidingBox&) const = default;
};

struct Slide : Summing {
  static constexpr const char* kName = "slide";
  struct Job : clvideo::Job {
    Job(const clvideo::Job& place, const SlidingBox& filter)
        : clvideo::Job(place), box(filter), read{area.x, box.sources(area.y)} {}

    SlidingBox box;
    Rect read;
  };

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

// Gains that take HDR to SDR, as kernels/color.cl applies them. Without `gain` there is no tone
// map.
struct ToneMap {
  CurvePtr scene_gain;               // by luminance, for HLG; it acts without `gain` too
  CurvePtr gain;                     // by the largest channel
  std::array<float, 3> luminance{};  // of the target's primaries
  float white = 1;                   // as a share of the source's peak
  float paling = 0;                  // for each such share that a colour has above white
};

// Takes up to four channels, from its sources in turn.
struct Conversion {
  struct Matrix {
    std::array<float, 16> columns{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
    std::array<float, 4> bias{};

    bool operator==(const Matrix&) const = default;
  };

  Matrix matrix;
  LutPtr lut;
  CurvePtr decode;
  bool clips = false;  // what lies outside 0..1, before it is decoded
  // These act only with `encode`.
  ToneMap tone;
  std::array<float, 9> gamut{1, 0, 0, 0, 1, 0, 0, 0, 1};  // by rows
  CurvePtr encode;
  Matrix last_matrix;  // acts only with `encode` or `lut`
  bool dither = false;
  // The least and the most of each result. Integers need none.
  std::optional<std::array<std::array<float, 4>, 2>> limits;

  bool has_curves() const { return decode || encode; }
};

struct ConvertColor : Conversion {
  static constexpr const char* kName = "convert_color";
  using Job = JoinJob;

  std::vector<Job> jobs;
};

// Applies its first matrix, and lays the result over the target.
struct Blend : Conversion {
  static constexpr const char* kName = "blend";
  using Job = JoinJob;
  // The target's alpha, on the target's grid.
  struct Below {
    View view;
    Window window;
    float gain = 1;  // to 0..1
  };

  int source_alpha = kNoChannel;
  float source_gain = 1;  // takes that to 0..1
  float opacity = 1;
  bool replaces = false;  // nothing shows through, not even where it is transparent
  // The picture may fill only a share of a job's first and last column, and first and last row.
  std::array<float, 4> edges{1, 1, 1, 1};
  std::optional<Below> below;
  int target_alpha = kNoChannel;
  // With no source, the first channel is 0 and 1 in squares of eight samples.
  bool is_checkered = false;
  std::vector<Job> jobs;
};

// Makes a whole plane from one field. Its five sources are that field and the two on either side in
// time, each as rows of samples. A job's area has a row for each two of the target.
struct Deinterlace {
  static constexpr const char* kName = "deinterlace";
  static constexpr size_t kFields = 5;
  // `cubic` is bwdif with no other field to go by.
  enum class Method { bwdif = kBwdif, yadif = kYadif, linear = kLinear, cubic = kCubic };
  struct Field {
    Window window;
    int rows = 0;
  };

  Method method = Method::bwdif;
  int parity = 0;  // of the rows that the middle field has
  int height = 0;  // of the target
  // From an even sample, and from an odd one, to the next of its component.
  std::array<int, 2> steps{1, 1};
  std::array<Field, kFields> fields{};
  std::vector<Job> jobs;
};

// The tables of a separable filter.
struct Filter {
  const BlockTable* x = nullptr;
  const BlockTable* y = nullptr;

  explicit operator bool() const { return x != nullptr; }
  Rect outputs() const { return Rect::of({x->outputs(), y->outputs()}); }
  Rect sources() const { return {x->sources(outputs().x), y->sources(outputs().y)}; }
};

// Takes three channels to linear light and filters them into planar scratch, on a GPU. It has one
// job, whose area is all of the filter's outputs.
struct DecodeResample : Conversion {
  static constexpr const char* kName = "decode_resample";
  static constexpr int kWidestSpan = 40;  // on either axis
  using Job = JoinJob;

  Rect decoded;  // in the coordinates of the sources' windows, and of the filter's sources
  // If set, it takes the second and third channels to `decoded`, with two taps down at most.
  Filter chroma;
  Filter filter;
  bool transposed = false;
  std::vector<Job> jobs;
};

// Without a source, it lays down the bias.
struct Cover {
  static constexpr const char* kName = "cover";
  static constexpr size_t kMaxJobs = 64;
  struct Job : clvideo::Job {
    Box shape;  // in luma pixels
    bool ellipse = false;
    uint64_t overlaps = 0;  // a bit for each job of the pass
    PlacedMask mask;
  };

  int unpremultiply = kNoChannel;
  Levels levels;
  Box cell;  // the first sample's, in luma pixels
  // The pixels that the first sample serves: so many, from this row on, in its field.
  Size pixels{1, 1};
  int first_row = 0;
  double feather = 0;
  std::vector<Job> jobs;
};

// Copies the source to scratch over the first job's area, and fades it to 0 where the other jobs
// cover it.
struct Fade : Cover {
  static constexpr const char* kName = "fade";
  static constexpr size_t kMaxJobs = 16;  // every sample looks at each

  unsigned channels = 0xf;  // a bit for each that fades
  Window weights{};         // of more scratch, which gets the share that is left of each sample
};

// Mixes the sharp input with the blur of its covered part alone. Its sources are the input, that
// blur still weighted, the blur of the weights, and the weights. The target holds the plain blur,
// which stays where the covered part is too little to go by.
struct Recombine {
  static constexpr const char* kName = "recombine";
  using Job = JoinJob;

  int unpremultiply = kNoChannel;
  Levels levels;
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
  std::variant<Resample, Slide, Copy, Fill, ConvertColor, DecodeResample, Blend, Deinterlace, Cover,
               Fade, Recombine, Unpack, Pack>
      operation;

  size_t job_count() const;
};

// With no passes, the frame is to go through untouched.
struct Plan {
  std::vector<Pass> passes;
  size_t scratch_samples = 0;  // floats
  // Owns the tables that the jobs point to. Counting references for each would take longer than the
  // rest of the planning.
  std::vector<std::shared_ptr<const void>> tables;
};

// A line for each pass and one for each of its jobs.
std::ostream& operator<<(std::ostream& out, const Plan& plan);

// Throws if kernels could not count so many samples.
void check_scratch(size_t samples);

class PlanBuilder {
 public:
  // Has the tables of `earlier`, and keeps off its scratch.
  explicit PlanBuilder(const Plan& earlier = {})
      : plan_{{}, earlier.scratch_samples, earlier.tables},
        scratch_in_use_(earlier.scratch_samples) {}

  // For as long as the plan lives.
  template <typename Tables>
  const Tables* keep(const std::shared_ptr<Tables>& tables) {
    plan_.tables.push_back(tables);
    return tables.get();
  }

  // Drops jobs with no area, and a pass with no jobs.
  void add(Pass pass);

  // Scratch for an area, addressed by the area's own coordinates.
  Window allocate(const Rect& area, int channels);
  // Scratch that suits the results of filtering `source`: planar, unless its pixels are summed
  // whole.
  std::pair<View, Window> allocate_for(const Rect& area, const View& source);
  std::pair<View, Window> allocate_planar(const Rect& area, int channels);
  size_t scratch_in_use() const { return scratch_in_use_; }
  // Frees what was allocated since scratch_in_use() returned `mark`. Passes that share scratch
  // cannot share a launch.
  void release_to(size_t mark) { scratch_in_use_ = mark; }
  // Keeps later passes off all that has been used.
  void retain_all() { scratch_in_use_ = plan_.scratch_samples; }

  std::span<const Pass> passes() const { return plan_.passes; }
  Plan finish() { return std::move(plan_); }

 private:
  Plan plan_;
  size_t scratch_in_use_;
};

}  // namespace clvideo
