#include "compute/launch/pass_arguments.hpp"

#include <bit>
#include <climits>
#include <cmath>
#include <utility>

#include "base/error.hpp"

namespace clvideo {
namespace {

constexpr std::array kInOrder{0, 1, 2, 3};
constexpr size_t kJobWords = sizeof(JobArguments) / sizeof(uint32_t);

bool fills_its_pixel(const View& view) {
  return view.channels == view.step && view.step != 3;
}

struct FixedPoint {
  explicit FixedPoint(double value) : whole(static_cast<int>(std::floor(value))) {
    // Just under a whole number below 0, the fraction rounds to 1.
    const double fraction = std::ldexp(std::min(value - whole, 1 - 0x1p-53), 32);
    high = static_cast<unsigned>(fraction);
    low = static_cast<unsigned>(std::ldexp(fraction - high, 32));
  }

  int whole;
  unsigned high;  // the fraction's first 32 bits, and its next
  unsigned low;
};

class LaunchPacker {
 public:
  LaunchPacker(const ProgramKey& program, const Tiling& tiling, const FramePlaces& places,
               TablePacker& tables, std::vector<uint32_t>& words, size_t jobs)
      : program_(program), tiling_(tiling), places_(places), tables_(tables), words_(words) {
    packed_.arguments.jobs = words.size();
    words.resize(words.size() + jobs * kJobWords);
  }

  const PackedLaunch& packed() const { return packed_; }

  void add(const Pass& pass) {
    pass_ = &pass;
    pass_offset_ = static_cast<int>(words_.size());
    arguments_ = {.target = samples_of(pass.target), .turns = 1, .alpha = kNoChannel};
    if (!pass.sources.empty()) arguments_.source = samples_of(pass.sources[0]);
    source_origin_ = pass.sources.empty() ? Window{} : origin_of(pass.sources[0]);
    target_origin_ = origin_of(pass.target);
    std::visit([this](const auto& operation) { pack(operation); }, pass.operation);
  }

  void add(const SampledBlocks& table, int offset) {
    const SampledBlocks::Sampling& sampling = table.sampling();
    const FixedPoint origin(sampling.origin);
    const FixedPoint step(sampling.step);
    const FixedPoint reach(sampling.reach);
    pass_offset_ = static_cast<int>(words_.size());
    arguments_.turns = 1;
    pack_plain(TableArguments{.table = offset,
                              .curve_table = tables_.offset_of(sampling.curve.get()),
                              .outputs = table.outputs(),
                              .span = table.span(),
                              .taps = table.taps(),
                              .begin = sampling.window.begin,
                              .end = sampling.window.end,
                              .origin = origin.whole,
                              .step = step.whole,
                              .reach = reach.whole,
                              .origin_fraction = origin.high,
                              .step_fraction = {step.high, step.low},
                              .reach_fraction = reach.high,
                              .scale = static_cast<float>(1 / sampling.radius)},
               std::array{Job{Rect::of({round_up(table.outputs(), kBlockOutputs), 1})}});
  }

 private:
  const PlaneLayout* layout_of(const View& view) const {
    if (view.frame.is_scratch()) return nullptr;
    return view.frame.is_input() ? &places_.of(view).layout : &places_.output[view.plane];
  }

  Window origin_of(const View& view) const {
    const PlaneLayout* layout = layout_of(view);
    if (layout == nullptr) return {};
    return {static_cast<unsigned>(layout->offset / bytes_of(view.type)),
            static_cast<int>(layout->stride / bytes_of(view.type))};
  }

  static Window placed(Window window, const Window& origin) {
    window.offset += origin.offset;
    window.pitch += origin.pitch;
    return window;
  }

  // Returns the kernel parameter that is to hold a view's memory. With one input, a plane gets the
  // parameter of the first plane in its memory, so an image gets its own plane's.
  int bind(const View& view) {
    if (!view.frame.is_input()) {
      (view.frame.is_scratch() ? packed_.uses_scratch : packed_.uses_output) = true;
      return view.frame.is_scratch() ? kScratchMemory : kOutputMemory;
    }
    const int memory = places_.of(view).memory;
    for (int tried = 0; tried < kInputMemories; ++tried) {
      const int parameter = (memory + tried) % kInputMemories;
      std::optional<int>& bound = packed_.inputs.at(parameter);
      if (bound.value_or(memory) != memory) continue;
      bound = memory;
      return parameter;
    }
    throw_broken_invariant("a launch reads at most four memories of its inputs");
  }

  Samples samples_of(const View& view) {
    Samples samples{.memory = bind(view),
                    .form = bytes_of(view.type) == 4 ? kFloats : kIntegers,
                    .channels = view.channels,
                    .step = view.step,
                    .shift = view.shift,
                    .max = (1 << view.depth) - 1};
    if (places_.is_image(view)) samples.form = kFirstImage + view.plane;
    std::ranges::copy(view.offsets, std::begin(samples.offsets));
    samples.dense = static_cast<int>(
        fills_its_pixel(view) &&
        std::equal(kInOrder.begin(), kInOrder.begin() + view.channels, view.offsets.begin()));
    return samples;
  }

  // Whether the kernel loads the source's pixels as vectors, in the order of memory.
  bool reads_whole_pixels(const View& source) const {
    if (program_.kernel == KernelKind::sample) return true;
    if (places_.is_image(source)) return places_.of(source).texel == program_.lanes;
    const PlaneLayout* layout = layout_of(source);
    return source.step == program_.lanes &&
           (layout == nullptr || layout->shape.texel == source.step);
  }

  void set_summing(const Summing& summing) {
    const View& source = pass_->sources[0];
    View target = pass_->target;
    const bool in_turns = program_.lanes == 1 && program_.kernel != KernelKind::sample;
    const bool whole = reads_whole_pixels(source);
    if (whole && !places_.is_image(source))
      arguments_.source.form = source.type == SampleType::f32 ? kWholeFloats : kWholeIntegers;

    // The target's channels go in the order of memory, so that a pixel is one vector.
    std::array order = kInOrder;
    if (!in_turns && fills_its_pixel(target)) {
      for (int channel = 0; channel < target.channels; ++channel)
        order.at(target.offsets.at(channel)) = channel;
      target.offsets = kInOrder;
      arguments_.target = samples_of(target);
    }
    for (int place = 0; place < target.channels; ++place) {
      const int channel = order.at(place);
      const int lane = whole && !in_turns ? source.offsets.at(channel) : channel;
      arguments_.lanes[place] = lane;
      arguments_.reorders |= static_cast<int>(lane != place);
      arguments_.gain[place] = summing.levels.gain.at(channel);
      arguments_.bias[place] = summing.levels.bias.at(channel);
    }
    // A GPU's quads hold the channels that are neighbours.
    const bool in_quads =
        program_.kernel == KernelKind::resample && !tiling_.for_cpu && !source.is_planar_scratch();
    arguments_.turns = in_turns && !in_quads ? source.channels : 1;
    const PlaneLayout* layout = layout_of(source);
    arguments_.source_row = layout != nullptr ? layout->shape.row_samples : INT_MAX;
    arguments_.premultiply = static_cast<int>(summing.premultiply);
    arguments_.unpremultiply = static_cast<int>(summing.unpremultiply);
    arguments_.dither = static_cast<int>(summing.dither);
    arguments_.transposed = static_cast<int>(summing.transposed);
    append(arguments_);
  }

  void pack(const Resample& resampling) {
    set_summing(resampling);
    for (const Resample::Job& job : resampling.jobs) {
      if (program_.kernel == KernelKind::sample) {
        add_job(job, tiling_.patches_of(job.area),
                {.filter = {tables_.offset_of(job.x_fetches), job.x_fetches->is_wide() ? 2 : 1,
                            tables_.offset_of(job.y_fetches), 2}});
      } else {
        add_filter_job(job, {job.x, job.y}, tiling_.blocks_of(job, pass_->sources[0].step));
      }
    }
  }

  void add_filter_job(const Job& job, const Filter& filter, const Tiling::Tiles& tiles) {
    const Decimation& decimation = filter.x->decimation();
    add_job(job, tiles,
            {.filter = {tables_.offset_of(filter.x), filter.x->span(), tables_.offset_of(filter.y),
                        filter.y->span(), decimation.factor, decimation.outputs.begin,
                        decimation.outputs.end, tiles.row_bits}});
  }

  void pack(const Slide& slide) {
    set_summing(slide);
    for (const Slide::Job& job : slide.jobs) {
      const Range rows = job.read.y;
      add_job(job, tiling_.cells_of(job),
              {.slide = {job.box.length, job.box.radius, static_cast<float>(job.box.end_weight),
                         rows.begin, rows.end}});
    }
  }

  // So that `cover` can stand in for `copy`.
  void set_as_fade() {
    arguments_.covering = kFades;
    std::ranges::fill(arguments_.gain, 1);
  }

  void pack(const Copy& copy) {
    set_as_fade();
    pack_plain(arguments_, copy.jobs);
  }

  void pack(const Unpack& unpack) { pack_plain(arguments_, unpack.jobs); }

  void pack(const Pack& packing) {
    arguments_.odd_fields = packing.odd_fields;
    pack_plain(arguments_, packing.jobs);
  }

  void pack(const Fill& fill) {
    if (program_.kernel == KernelKind::convert_color) {
      pack_plain(arguments_of({.matrix = {.bias = fill.codes}}, {}), fill.jobs);
      return;
    }
    set_as_fade();
    std::ranges::copy(fill.codes, std::begin(arguments_.bias));
    pack_plain(arguments_, fill.jobs);
  }

  ConvertArguments arguments_of(const Conversion& conversion, const JoinJob& job) {
    arguments_.dither = static_cast<int>(conversion.dither);
    ConvertArguments own{
        .pass = arguments_,
        .matrix = std::bit_cast<Matrix>(conversion.matrix),
        .last_matrix = std::bit_cast<Matrix>(conversion.last_matrix),
        .lut_table = tables_.offset_of(conversion.lut.get()),
        .decode_table = tables_.offset_of(conversion.decode.get()),
        .encode_table = tables_.offset_of(conversion.encode.get()),
        .scene_table = tables_.offset_of(conversion.tone.scene_gain.get()),
        .tone_table = tables_.offset_of(conversion.tone.gain.get()),
        .clips = static_cast<int>(conversion.clips),
        .has_last_matrix = static_cast<int>(conversion.last_matrix != Conversion::Matrix{})};
    std::ranges::copy(conversion.tone.luminance, std::begin(own.luminance));
    if (const auto& limits = conversion.limits) {
      own.has_limits = 1;
      std::ranges::copy((*limits)[0], std::begin(own.least));
      std::ranges::copy((*limits)[1], std::begin(own.most));
    }
    own.white = conversion.tone.white;
    own.paling = conversion.tone.paling;
    own.has_fourth = static_cast<int>(pass_->target.channels == 4);
    std::ranges::copy(conversion.gamut, std::begin(own.gamut));
    for (size_t index = 0; index < pass_->sources.size(); ++index) {
      const View& source = pass_->sources[index];
      for (const int offset : std::span(source.offsets).first(source.channels)) {
        const int channel = own.channels++;
        if (channel >= 4) throw_broken_invariant("a conversion has up to four channels");
        own.sources[channel] = samples_of(source);
        own.sources[channel].offsets[0] = offset;
        own.windows[channel] = placed(job.window_in(index), origin_of(source));
      }
    }
    own.has_fourth |= static_cast<int>(own.channels == 4);
    return own;
  }

  void pack(const ConvertColor& conversion) {
    invariant(conversion.jobs.size() == 1, "a conversion has one job");
    pack_plain(arguments_of(conversion, conversion.jobs[0]), conversion.jobs);
  }

  void pack(const DecodeResample& fused) {
    invariant(fused.jobs.size() == 1, "a conversion has one job");
    std::ranges::fill(arguments_.gain, 1);
    arguments_.transposed = static_cast<int>(fused.transposed);
    append(DecodeResampleArguments{.convert = arguments_of(fused, fused.jobs[0]),
                                   .left = fused.decoded.x.begin,
                                   .top = fused.decoded.y.begin,
                                   .right = fused.decoded.x.end,
                                   .chroma_x_table = tables_.offset_of(fused.chroma.x),
                                   .chroma_x_span = fused.chroma ? fused.chroma.x->span() : 0,
                                   .chroma_y_table = tables_.offset_of(fused.chroma.y)});
    add_filter_job(fused.jobs[0], fused.filter, tiling_.blocks_of(fused));
  }

  void pack(const Blend& blend) {
    invariant(blend.jobs.size() == 1 || (pass_->sources.empty() && !blend.below),
              "a blend that reads more than its target has one job");
    BlendArguments own{.convert = arguments_of(blend, blend.jobs[0]),
                       .source_alpha = blend.source_alpha,
                       .target_alpha = blend.target_alpha,
                       .source_gain = blend.source_gain,
                       .opacity = blend.opacity,
                       .replaces = static_cast<int>(blend.replaces),
                       .is_checkered = static_cast<int>(blend.is_checkered)};
    std::ranges::copy(blend.edges, std::begin(own.edges));
    if (const std::optional<Blend::Below>& below = blend.below) {
      own.below = samples_of(below->view);
      own.below_window = placed(below->window, origin_of(below->view));
      own.below_gain = below->gain;
    }
    pack_plain(own, blend.jobs);
  }

  void pack(const Deinterlace& deinterlace) {
    DeinterlaceArguments own{.pass = arguments_,
                             .method = static_cast<int>(deinterlace.method),
                             .parity = deinterlace.parity,
                             .height = deinterlace.height,
                             .steps = {deinterlace.steps[0], deinterlace.steps[1]}};
    for (size_t i = 0; i < Deinterlace::kFields; ++i) {
      const View& source = pass_->sources.at(i);
      own.fields[i] = samples_of(source);
      own.windows[i] = placed(deinterlace.fields.at(i).window, origin_of(source));
      own.rows[i] = deinterlace.fields.at(i).rows;
    }
    pack_plain(own, deinterlace.jobs);
  }

  void set_levels(const Levels& levels, int unpremultiply) {
    std::ranges::copy(levels.gain, std::begin(arguments_.gain));
    std::ranges::copy(levels.bias, std::begin(arguments_.bias));
    arguments_.alpha = unpremultiply;
    arguments_.unpremultiply = static_cast<int>(unpremultiply != kNoChannel);
  }

  void pack(const Recombine& recombine) {
    invariant(recombine.jobs.size() == 1 && pass_->sources.size() == 4,
              "recombining has one job and four sources");
    set_levels(recombine.levels, recombine.unpremultiply);
    arguments_.covering = kRecombines;
    RecombineArguments own{arguments_};
    for (size_t i = 0; i < std::size(own.sources); ++i) {
      own.sources[i] = samples_of(pass_->sources[i + 1]);
      own.windows[i] = recombine.jobs[0].other_sources.at(i);
    }
    pack_plain(own, recombine.jobs);
  }

  // Returns where it lies, counted from the pass.
  int append_place(const PlacedMask& placed) {
    const Size size = placed.mask->size();
    const Point step{size.width / placed.area.width, size.height / placed.area.height};
    const int offset = static_cast<int>(words_.size()) - pass_offset_;
    append(MaskPlace{tables_.offset_of(placed.mask.get()), size.width, size.height,
                     static_cast<float>((0.5 - placed.area.x) * step.x - 0.5),
                     static_cast<float>((0.5 - placed.area.y) * step.y - 0.5),
                     static_cast<float>(step.x), static_cast<float>(step.y)});
    return offset;
  }

  void pack(const Fade& fade) {
    arguments_.faded_channels = static_cast<int>(fade.channels);
    arguments_.covering = kFades;
    pack_covers(fade, 1, fade.weights);
  }

  void pack(const Cover& cover) { pack_covers(cover, cover.jobs.size()); }

  void pack_covers(const Cover& cover, size_t jobs_with_tiles, const Window& weights = {}) {
    invariant(cover.jobs.size() <= Cover::kMaxJobs, "each job of a cover has a bit");
    set_levels(cover.levels, cover.unpremultiply);
    append(CoverArguments{.pass = arguments_,
                          .cell_width = static_cast<float>(cover.cell.width),
                          .cell_height = static_cast<float>(cover.cell.height),
                          .cell_top = static_cast<float>(cover.cell.y),
                          .feather = static_cast<float>(cover.feather),
                          .columns = cover.pixels.width,
                          .rows = cover.pixels.height,
                          .first_row = cover.first_row,
                          .row_step = static_cast<int>(cover.cell.height) / cover.pixels.height,
                          .weights = weights});
    int index = 0;
    for (const Cover::Job& job : cover.jobs) {
      const bool has_tiles = std::cmp_less(index, jobs_with_tiles);
      add_job(job, has_tiles ? tiling_.patches_of(job.area) : Tiling::Tiles{},
              {.cover = {.centre_x = static_cast<float>(job.shape.x + job.shape.width / 2),
                         .centre_y = static_cast<float>(job.shape.y + job.shape.height / 2),
                         .radius_x = static_cast<float>(job.shape.width / 2),
                         .radius_y = static_cast<float>(job.shape.height / 2),
                         .ellipse = job.ellipse ? 1 : 0,
                         .mask = job.mask ? append_place(job.mask) : 0,
                         .index = index++,
                         .overlaps = {static_cast<unsigned>(job.overlaps),
                                      static_cast<unsigned>(job.overlaps >> 32)}}});
    }
  }

  template <typename Arguments>
  void append(const Arguments& arguments) {
    append_as_words(words_, std::span(&arguments, 1));
  }

  template <typename Arguments, typename Jobs>
  void pack_plain(const Arguments& arguments, const Jobs& jobs) {
    append(arguments);
    for (const Job& job : jobs) add_job(job, tiling_.patches_of(job.area), {.cover = {}});
  }

  void add_job(const Job& job, Tiling::Tiles tiles, const decltype(JobArguments::own)& own) {
    const JobArguments packed{.first_tile = static_cast<int>(packed_.tiles),
                              .tile_count = tiles.count,
                              .tiles_across = tiles.across,
                              .tile_width = tiles.width,
                              .tile_height = tiles.height,
                              .pass = pass_offset_,
                              .left = job.area.x.begin,
                              .top = job.area.y.begin,
                              .right = job.area.x.end,
                              .bottom = job.area.y.end,
                              .source = placed(job.source, source_origin_),
                              .target = placed(job.target, target_origin_),
                              .own = own};
    std::memcpy(&words_[packed_.arguments.jobs + packed_.arguments.job_count++ * kJobWords],
                &packed, sizeof packed);
    packed_.tiles += static_cast<size_t>(tiles.count) * arguments_.turns;
    invariant(packed_.tiles <= INT_MAX, "kernels can count a launch's tiles");
  }

  const ProgramKey& program_;
  const Tiling& tiling_;
  const FramePlaces& places_;
  TablePacker& tables_;
  std::vector<uint32_t>& words_;
  PackedLaunch packed_;

  const Pass* pass_ = nullptr;
  int pass_offset_ = 0;
  PassArguments arguments_{};
  Window source_origin_{};
  Window target_origin_{};
};

}  // namespace

PackedLaunch pack_launch(const Plan& plan, const PassGroup& group, const ProgramKey& program,
                         const Tiling& tiling, const FramePlaces& places, TablePacker& tables,
                         std::vector<uint32_t>& words) {
  size_t jobs = 0;
  for (const size_t pass : group) jobs += plan.passes[pass].job_count();
  LaunchPacker packer(program, tiling, places, tables, words, jobs);
  for (const size_t pass : group) packer.add(plan.passes[pass]);
  return packer.packed();
}

PackedLaunch pack_weighing(const Tiling& tiling, TablePacker& tables,
                           std::vector<uint32_t>& words) {
  static const FramePlaces none;
  LaunchPacker packer(kWeighProgram, tiling, none, tables, words, tables.sampled().size());
  for (const auto& [table, offset] : tables.sampled()) packer.add(*table, offset);
  return packer.packed();
}

}  // namespace clvideo
