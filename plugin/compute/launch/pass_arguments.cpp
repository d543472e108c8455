#include "compute/launch/pass_arguments.hpp"

#include "plan/error.hpp"

namespace clvideo {
namespace {

std::array<const Table*, 2> tables_of(const Resample::Job& job, const KernelChoice& kernel) {
  if (kernel.uses_blocks) return {job.x.get(), job.y.get()};
  return {job.x_fetches.get(), job.y_fetches.get()};
}

class PassPacker {
 public:
  PassPacker(const Pass& pass, const KernelChoice& kernel, TablePacker& packer)
      : kernel_(kernel), packer_(packer) {
    invariant(pass.sources.size() <= kSourceParameters, "kernels have a parameter for each source");
    const View source = pass.sources.empty() ? View{} : pass.sources[0];
    arguments_ = {.source_mask = ((1U << source.depth) - 1) << source.shift,
                  .target_shift = pass.target.shift,
                  .target_max = static_cast<float>((1 << pass.target.depth) - 1)};
  }

  PackedPass packed() const { return {arguments_, most_tiles_}; }

  void operator()(const Resample& resampling) {
    set_levels(resampling.levels);
    for (const Resample::Job& job : resampling.jobs) {
      const auto [x, y] = tables_of(job, kernel_);
      add(job,
          kernel_.uses_blocks ? kernel_.tiling.blocks_of(job) : kernel_.tiling.patches_of(job.area),
          {.x_table = packer_.offset_of(x),
           .x_span = job.x->span(),
           .y_table = packer_.offset_of(y),
           .y_span = job.y->span()});
    }
  }

  void operator()(const Copy& copy) { add_plain(copy.jobs); }

  void operator()(const Unpack& unpack) { add_plain(unpack.jobs); }

  void operator()(const Pack& pack) {
    arguments_.odd_fields = pack.odd_fields;
    add_plain(pack.jobs);
  }

  void operator()(const Fill& fill) {
    set_levels({.bias = fill.codes});
    add_plain(fill.jobs);
  }

  void operator()(const Mix& mix) {
    set_levels({.bias = mix.bias});
    std::ranges::copy(mix.matrix, std::begin(arguments_.matrix));
    arguments_.decode_table = packer_.offset_of(mix.decode.get());
    arguments_.encode_table = packer_.offset_of(mix.encode.get());
    add_plain(mix.jobs);
  }

  void operator()(const Composite& composite) {
    invariant(composite.jobs.size() <= Composite::kMaxJobs, "each job of a composite has a bit");
    set_levels(composite.levels);
    arguments_.cell_width = static_cast<float>(composite.cell.width);
    arguments_.cell_height = static_cast<float>(composite.cell.height);
    arguments_.cell_top = static_cast<float>(composite.cell.y);
    arguments_.feather = static_cast<float>(composite.feather);
    for (const Composite::Job& job : composite.jobs) {
      add(job, kernel_.tiling.patches_of(job.area),
          {.centre_x = static_cast<float>(job.shape.x + job.shape.width / 2),
           .centre_y = static_cast<float>(job.shape.y + job.shape.height / 2),
           .radius_x = static_cast<float>(job.shape.width / 2),
           .radius_y = static_cast<float>(job.shape.height / 2),
           .ellipse = job.ellipse ? 1 : 0,
           .overlaps_low = static_cast<unsigned>(job.overlaps),
           .overlaps_high = static_cast<unsigned>(job.overlaps >> 32)});
    }
  }

 private:
  void set_levels(const Levels& levels) {
    std::ranges::copy(levels.gain, std::begin(arguments_.gain));
    std::ranges::copy(levels.bias, std::begin(arguments_.bias));
  }

  void add_plain(const std::vector<Job>& jobs) {
    for (const Job& job : jobs) add(job, kernel_.tiling.patches_of(job.area), {});
  }

  // `own` has the fields that only this operation uses.
  void add(const Job& job, Tiling::Tiles tiles, JobArguments own) {
    own.left = job.area.x.begin;
    own.top = job.area.y.begin;
    own.right = job.area.x.end;
    own.bottom = job.area.y.end;
    own.tiles_across = tiles.across;
    own.tile_count = tiles.count;
    own.tile_width = tiles.width;
    own.source = job.source;
    own.target = job.target;
    const unsigned offset = packer_.append_job(own);
    if (most_tiles_ == 0) arguments_.jobs = offset;
    most_tiles_ = std::max<size_t>(most_tiles_, tiles.count);
  }

  const KernelChoice& kernel_;
  TablePacker& packer_;
  PassArguments arguments_{};
  size_t most_tiles_ = 0;
};

}  // namespace

void list_tables(const Pass& pass, const KernelChoice& kernel, std::vector<const Table*>& tables) {
  if (const auto* resampling = std::get_if<Resample>(&pass.operation)) {
    for (const Resample::Job& job : resampling->jobs)
      std::ranges::copy(tables_of(job, kernel), std::back_inserter(tables));
  } else if (const auto* mix = std::get_if<Mix>(&pass.operation)) {
    if (mix->decode) tables.push_back(mix->decode.get());
    if (mix->encode) tables.push_back(mix->encode.get());
  }
}

PackedPass pack_pass(const Pass& pass, const KernelChoice& kernel, TablePacker& packer) {
  PassPacker visitor(pass, kernel, packer);
  std::visit(visitor, pass.operation);
  return visitor.packed();
}

}  // namespace clvideo
