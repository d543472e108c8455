#include "plan/accesses.hpp"

#include "base/error.hpp"

namespace clvideo {

void check_bounds(const Plan& plan, std::span<const std::vector<PlaneShape>> inputs,
                  std::span<const PlaneShape> output) {
  const auto planes_of = [&](FrameId frame) -> std::span<const PlaneShape> {
    if (!frame.is_input()) return output;
    invariant(frame.input_index() < std::ssize(inputs), "a plan is given each of its inputs");
    return inputs[frame.input_index()];
  };
  const auto fits = [&](const View& view, const Window& window, const Rect& area) {
    const int64_t row_end =
        int64_t{window.x + area.x.end - 1} * view.step + std::ranges::max(view.offsets) + 1;
    const int64_t last_row = window.y + int64_t{area.y.end - 1} * window.row_step;
    if (window.x + area.x.begin < 0 || window.y + area.y.begin * window.row_step < 0) return false;
    if (view.frame.is_scratch()) {
      const size_t samples = plan.scratch_samples * sizeof(float) / bytes_of(view.type);
      return row_end <= window.pitch &&
             window.offset + last_row * window.pitch + row_end <= static_cast<int64_t>(samples);
    }
    const std::span<const PlaneShape> planes = planes_of(view.frame);
    if (view.plane >= std::ssize(planes)) return false;
    const PlaneShape& plane = planes[view.plane];
    const int rows_down = plane.is_dense ? std::ranges::max(view.offsets) / plane.row_samples : 0;
    return view.type == plane.type &&
           row_end - int64_t{rows_down} * plane.row_samples <= plane.row_samples &&
           last_row + rows_down < plane.rows;
  };
  for (const Pass& pass : plan.passes) {
    for_each_access(pass, [&](const Access& access) {
      invariant(!access.is_write || !access.view.frame.is_input(), "an input is only read");
      invariant(fits(access.view, access.window, access.area), "a job stays inside its planes");
    });
  }
}

}  // namespace clvideo
