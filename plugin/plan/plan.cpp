#include "plan/plan.hpp"

#include <limits>

#include "plan/error.hpp"

namespace clvideo {

View View::packed(Surface surface, int plane, int sample_bytes, int channels) {
  View view{.surface = surface,
            .plane = plane,
            .sample_bytes = sample_bytes,
            .channels = channels,
            .step = channels,
            .depth = 8 * std::min(sample_bytes, 2)};
  for (int channel = 0; channel < channels; ++channel) view.offsets.at(channel) = channel;
  return view;
}

size_t Pass::job_count() const {
  return std::visit([](const auto& each) { return each.jobs.size(); }, operation);
}

void check_bounds(const Plan& plan, std::span<const PlaneShape> input,
                  std::span<const PlaneShape> output) {
  const auto fits = [&](const View& view, const Window& window, const Rect& area) {
    const int64_t row_end =
        int64_t{window.x + area.x.end - 1} * view.step + std::ranges::max(view.offsets) + 1;
    const int64_t last_row = window.y + int64_t{area.y.end - 1} * window.row_step;
    if (window.x + area.x.begin < 0 || window.y + area.y.begin * window.row_step < 0) return false;
    if (view.surface == Surface::scratch) {
      return row_end <= window.pitch &&
             window.offset + last_row * window.pitch + row_end <=
                 static_cast<int64_t>(plan.scratch_samples * sizeof(float) / view.sample_bytes);
    }
    const std::span<const PlaneShape> planes = view.surface == Surface::input ? input : output;
    return view.plane < std::ssize(planes) && row_end <= planes[view.plane].row_samples &&
           last_row < planes[view.plane].rows;
  };
  for (const Pass& pass : plan.passes) {
    invariant(pass.target.surface != Surface::input, "the input is only read");
    const auto check_jobs = [&](const auto& operation) {
      for (const auto& job : operation.jobs) {
        for (size_t i = 0; i < pass.sources.size(); ++i) {
          invariant(fits(pass.sources[i], source_window(job, i), area_read(job)),
                    "a job reads inside its source");
        }
        invariant(fits(pass.target, job.target, area_written(operation, job)),
                  "a job writes inside its target");
      }
      if constexpr (requires { operation.weights; }) {
        invariant(fits({}, operation.weights, operation.jobs[0].area),
                  "a fade's weights lie inside the scratch");
      }
    };
    std::visit(check_jobs, pass.operation);
  }
}

void check_scratch(size_t samples) {
  if (samples > std::numeric_limits<unsigned>::max()) {
    throw Error(Failure::no_memory,
                "Filtering this frame needs more working memory than kernels can address. Use a "
                "smaller size.");
  }
}

void PlanBuilder::add(Pass pass) {
  constexpr size_t usual_passes = 12;
  plan_.passes.reserve(usual_passes);
  const auto has_no_area = [](const Job& job) { return job.area.empty(); };
  std::visit([&](auto& operation) { std::erase_if(operation.jobs, has_no_area); }, pass.operation);
  if (pass.job_count() > 0) plan_.passes.push_back(std::move(pass));
}

Window PlanBuilder::allocate(const Rect& area, int channels) {
  // Blocks of four pixels stay aligned, so that kernels can store them as one vector.
  const int left = area.x.begin - area.x.begin % kBlockOutputs;
  const int pitch = round_up((area.x.end - left) * channels, 16);
  const Window window{.offset = static_cast<unsigned>(scratch_in_use_),
                      .pitch = pitch,
                      .x = -left,
                      .y = -area.y.begin,
                      .row_step = 1};
  if (!area.empty()) scratch_in_use_ += static_cast<size_t>(pitch) * area.y.size();
  check_scratch(scratch_in_use_);
  plan_.scratch_samples = std::max(plan_.scratch_samples, scratch_in_use_);
  return window;
}

std::pair<View, Window> PlanBuilder::allocate_for(const Rect& area, const View& source) {
  if (source.channels < 3 || source.is_planar_scratch())
    return allocate_planar(area, source.channels);
  return {View::packed(Surface::scratch, 0, 4, 4), allocate(area, 4)};
}

std::pair<View, Window> PlanBuilder::allocate_planar(const Rect& area, int channels) {
  const int left = area.x.begin - area.x.begin % kBlockOutputs;
  const int stretch = round_up(area.x.end - left, 16);
  View view{.channels = channels, .depth = 16};
  for (int channel = 0; channel < channels; ++channel) view.offsets.at(channel) = channel * stretch;
  return {view, allocate({{left, left + stretch}, area.y}, channels)};
}

}  // namespace clvideo
