#include "plan/plan.hpp"

#include <limits>

#include "base/error.hpp"

namespace clvideo {

View View::packed(FrameId frame, int plane, SampleType type, int channels) {
  View view{.frame = frame,
            .plane = plane,
            .type = type,
            .channels = channels,
            .step = channels,
            .depth = 8 * std::min(bytes_of(type), 2)};
  for (int channel = 0; channel < channels; ++channel) view.offsets.at(channel) = channel;
  return view;
}

size_t Pass::job_count() const {
  return std::visit([](const auto& each) { return each.jobs.size(); }, operation);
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
  return {View::floats(4), allocate(area, 4)};
}

std::pair<View, Window> PlanBuilder::allocate_planar(const Rect& area, int channels) {
  const int left = area.x.begin - area.x.begin % kBlockOutputs;
  const int stretch = round_up(area.x.end - left, 16);
  View view{.channels = channels, .depth = 16};
  for (int channel = 0; channel < channels; ++channel) view.offsets.at(channel) = channel * stretch;
  return {view, allocate({{left, left + stretch}, area.y}, channels)};
}

}  // namespace clvideo
