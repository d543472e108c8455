#include "trials.hpp"

#include <chrono>

#include "base/text.hpp"
#include "compute/executor.hpp"
#include "compute/stores/stores.hpp"
#include "plan/copy_plan.hpp"
#include "plan/scale/scale_plan.hpp"

namespace clvideo::info {
namespace {

Picture rgbx(Size size) {
  Picture picture{.format = {.model = ColorModel::rgb}, .size = size};
  for (int channel = 0; channel < 4; ++channel)
    picture.format.components.at(channel) = Component{.offset = channel, .step = 4};
  return picture;
}

// An executor, and a pair of frames for each of its lanes to take in turn.
class Rig {
 public:
  Rig(const DevicePtr& device, MemoryPath path, const Picture& input, const Picture& output,
      Plan plan)
      : plan_(std::make_shared<const Plan>(std::move(plan))),
        executor_(device, {path}, counters_),
        path_(executor_.path_for(plane_shapes(input))) {
    const auto frame_for = [&](const Picture& picture) {
      const FrameLayout layout = FrameLayout::compact(plane_shapes(picture));
      return planes_in(make_store(device, path, layout.size, counters_), layout);
    };
    const size_t bytes = FrameLayout::compact(plane_shapes(input)).size;
    while (frames_.size() < executor_.lanes_for(bytes))
      frames_.emplace_back(frame_for(input), frame_for(output));
  }

  int lanes() const { return static_cast<int>(frames_.size()); }
  const Plane& input(int turn) const { return frames_[turn % lanes()].first.front(); }
  const Plane& output(int turn) const { return frames_[turn % lanes()].second.front(); }
  void run(int turn) {
    const auto& [from, to] = frames_[turn % lanes()];
    executor_.run(plan_, {from}, to, {.path = path_, .download = true});
  }

 private:
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
  std::shared_ptr<const Plan> plan_;
  std::vector<std::pair<Planes, Planes>> frames_;
  Executor executor_;
  MemoryPath path_;
};

// Every byte changes from one round to the next, so memory that is stale cannot pass.
template <typename Visit>
void visit_pattern(const Plane& plane, HostAccess access, int round, const Visit& visit) {
  const HostMapping mapping(*plane.store, access);
  for (int y = 0; y < plane.layout.shape.rows; ++y) {
    std::byte* row = mapping.data() + plane.layout.offset + y * plane.layout.stride;
    for (int x = 0; x < plane.layout.shape.row_samples; ++x)
      visit(row[x], static_cast<std::byte>(7 * x + 13 * y + 29 * round));
  }
}

}  // namespace

void prove(const DevicePtr& device, MemoryPath path) {
  const Picture picture = rgbx({131, 67});
  Rig rig(device, path, picture, picture, plan_copy(picture, picture));
  for (int round = 1; round <= kProofRounds; ++round) {
    visit_pattern(rig.input(round), HostAccess::write, round,
                  [](std::byte& byte, std::byte pattern) { byte = pattern; });
    rig.run(round);
    int wrong = 0;
    visit_pattern(rig.output(round), HostAccess::read, round,
                  [&](std::byte byte, std::byte pattern) { wrong += byte == pattern ? 0 : 1; });
    if (wrong > 0) {
      throw Error(Failure::device, text(wrong, " bytes of the pattern were wrong in round ", round,
                                        ". Use another memory-path, or update the driver."));
    }
  }
}

double frames_per_second(const DevicePtr& device, MemoryPath path) {
  const Picture input = rgbx({1920, 1080});
  const Picture output = rgbx({1280, 720});
  BlurFilters filters;
  Rig rig(device, path, input, output,
          plan_scale({input, output, {{Rect::of(input.size), Rect::of(output.size)}}}, filters));

  // Mapping hands each frame to the host and back, as an element's neighbours do.
  const auto send = [&](int turn) {
    { const HostMapping filled(*rig.input(turn).store, HostAccess::write); }
    rig.run(turn);
  };
  const auto receive = [&](int turn) {
    const HostMapping taken(*rig.output(turn).store, HostAccess::read);
  };
  // The first frames pay for the compiler and the allocations.
  for (int turn = 0; turn < rig.lanes(); ++turn) {
    visit_pattern(rig.input(turn), HostAccess::write, turn,
                  [](std::byte& byte, std::byte pattern) { byte = pattern; });
    send(turn);
    receive(turn);
  }

  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  int frames = 0;
  for (; frames < rig.lanes() || seconds() < 0.4; ++frames) {
    receive(frames);
    send(frames);
  }
  for (int turn = 0; turn < rig.lanes(); ++turn) receive(turn);
  return frames / seconds();
}

}  // namespace clvideo::info
