#include "plan/packed_plan.hpp"

#include "plan/error.hpp"

namespace clvideo {
namespace {

constexpr int kGroupPixels = 6;
constexpr int kGroupWords = 4;

// Each row has luma in its first half and chroma in its second.
class Unpacked {
 public:
  Unpacked(Plan& plan, const Picture& picture) {
    const PlaneShape words = packed_shape(picture);
    groups_ = Rect::of({words.row_samples / kGroupWords, words.rows});
    const int half = round_up(groups_.x.end * kGroupPixels, 16);
    window_ = {static_cast<unsigned>(2 * plan.scratch_samples), 2 * half, 0, 0, 1};
    plan.scratch_samples += static_cast<size_t>(half) * words.rows;
    check_scratch(2 * plan.scratch_samples);
  }

  static View view() {
    return {.sample_bytes = 2, .step = kGroupPixels, .offsets = {}, .depth = 10};
  }
  const Rect& groups() const { return groups_; }
  const Window& window() const { return window_; }

  // Makes passes use this in place of a frame's planes.
  void stand_in(Plan& plan, Surface surface, Position origin) const {
    for (Pass& pass : plan.passes) {
      const auto move = [&](View& view, const auto& window_of) {
        if (view.surface != surface) return;
        const unsigned offset = window_.offset + view.plane * window_.pitch / 2 + origin.x +
                                static_cast<unsigned>(origin.y) * window_.pitch;
        const auto move_jobs = [&](auto& operation) {
          for (auto& job : operation.jobs) {
            window_of(job).offset = offset;
            window_of(job).pitch = window_.pitch;
          }
        };
        std::visit(move_jobs, pass.operation);
        view.surface = Surface::scratch;
      };
      for (size_t i = 0; i < pass.sources.size(); ++i)
        move(pass.sources[i], [i](auto& job) -> Window& { return source_window(job, i); });
      move(pass.target, [](Job& job) -> Window& { return job.target; });
    }
  }

 private:
  Rect groups_;
  Window window_{};
};

}  // namespace

PlaneShape packed_shape(const Picture& picture) {
  return {.row_samples = divide_up(picture.size.width, kGroupPixels) * kGroupWords,
          .rows = picture.samples(Component{}).height,
          .sample_bytes = 4,
          .texel = kGroupWords,
          .raw = true};
}

Plan with_packed_input(Plan plan, const Picture& stored, Position origin) {
  const Unpacked unpacked(plan, stored);
  if (stored.is_one_field()) origin.y /= 2;
  unpacked.stand_in(plan, Surface::input, origin);
  const Job job{.area = unpacked.groups(), .target = unpacked.window()};
  plan.passes.insert(
      plan.passes.begin(),
      {{View::packed(Surface::input, 0, 4, kGroupWords)}, Unpacked::view(), Unpack{{job}}});
  return plan;
}

Plan with_packed_output(Plan plan, const Picture& output) {
  const Unpacked unpacked(plan, output);
  unpacked.stand_in(plan, Surface::output, {});
  const Job job{.area = unpacked.groups(), .source = unpacked.window()};
  plan.passes.push_back({{Unpacked::view()},
                         View::packed(Surface::output, 0, 4, kGroupWords),
                         Pack{output.size.width, {job}}});
  return plan;
}

}  // namespace clvideo
