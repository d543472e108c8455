#include "plan/plan.hpp"

#include <limits>
#include <ostream>

#include "plan/error.hpp"

namespace clvideo {
namespace {

std::ostream& operator<<(std::ostream& out, const View& view) {
  constexpr std::array names{"colour", "input", "output", "scratch"};
  out << names.at(static_cast<size_t>(view.surface));
  if (view.surface == Surface::input || view.surface == Surface::output) out << view.plane;
  if (view.surface != Surface::none)
    out << '(' << view.channels << 'x' << 8 * view.sample_bytes << ')';
  return out;
}

}  // namespace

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

std::ostream& operator<<(std::ostream& out, const Plan& plan) {
  if (plan.passes.empty()) return out << "pass through";
  constexpr std::array names{"resample", "copy", "fill", "mix", "composite"};
  const char* separator = "";
  for (const Pass& pass : plan.passes) {
    const Job& first = pass.jobs.front();
    out << separator << names.at(static_cast<size_t>(pass.operation)) << ' ' << pass.source << " > "
        << pass.target << ' ' << first.area.x.size() << 'x' << first.area.y.size();
    if (first.x_table) out << " spans " << first.x_table->span << ',' << first.y_table->span;
    if (first.x_fetches) out << " blendable";
    if (pass.premultiply >= 0) out << " premultiplied";
    if (pass.dither) out << " dithered";
    if (pass.jobs.size() > 1) out << " and " << pass.jobs.size() - 1 << " more";
    separator = "; ";
  }
  return out;
}

void PlanBuilder::add(Pass pass) {
  std::erase_if(pass.jobs, [](const Job& job) { return job.area.empty(); });
  if (!pass.jobs.empty()) plan_.passes.push_back(std::move(pass));
}

void PlanBuilder::add_copy_of_planes(const Picture& picture) {
  int plane = 0;
  for (const PlaneShape& shape : plane_shapes(picture)) {
    add({.operation = Operation::copy,
         .source = View::packed(Surface::input, plane, shape.sample_bytes, shape.texel),
         .target = View::packed(Surface::output, plane, shape.sample_bytes, shape.texel),
         .jobs = {{.area = Rect::of({shape.row_samples / shape.texel, shape.rows})}}});
    ++plane;
  }
}

Plan PlanBuilder::finish(const Picture& output) {
  const std::vector<PlaneShape> shapes = plane_shapes(output);
  for (size_t plane = 0; output.has_spare_chroma_row && plane < shapes.size(); ++plane) {
    const PlaneShape& shape = shapes[plane];
    const auto is_chroma_in_plane = [&](const auto& part) {
      return part && part->sub_y == 2 && part->plane == static_cast<int>(plane);
    };
    if (std::ranges::none_of(output.format.components, is_chroma_in_plane)) continue;
    // It repeats the last row of its own field.
    const View view =
        View::packed(Surface::output, static_cast<int>(plane), shape.sample_bytes, shape.texel);
    add({.operation = Operation::copy,
         .source = view,
         .target = view,
         .jobs = {{.area = Rect::of({shape.row_samples / shape.texel, 1}),
                   .source = {.y = std::max(0, shape.rows - 2)},
                   .target = {.y = shape.rows}}}});
  }
  return std::move(plan_);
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
  if (scratch_in_use_ > std::numeric_limits<unsigned>::max()) {
    throw Error(Failure::no_memory,
                "Filtering this frame needs over 16 GiB of working memory. Use a smaller size.");
  }
  plan_.scratch_samples = std::max(plan_.scratch_samples, scratch_in_use_);
  return window;
}

}  // namespace clvideo
