#include "compute/executor.hpp"

#include "compute/plane_images.hpp"
#include "plan/text.hpp"

namespace clvideo {
namespace {

std::vector<int> texels_of(std::span<const Binding> planes) {
  std::vector<int> texels;
  for (const Binding& plane : planes) {
    const auto* image = std::get_if<PlaneImage>(&plane.memory);
    texels.push_back(image == nullptr ? 0 : image->texel);
  }
  return texels;
}

}  // namespace

Executor::Executor(DevicePtr device, Settings settings, std::shared_ptr<Counters> counters)
    : device_(std::move(device)),
      settings_(settings),
      path_(choose_path(device_->info(), settings.path)),
      counters_(std::move(counters)),
      kernels_(device_, counters_) {
  // One each to submit, upload, filter and download. Without transfers, one runs and one waits.
  const int lanes = device_->info().shares_host_memory() ? 2 : 4;
  const cl_command_queue_properties properties = settings.profile ? CL_QUEUE_PROFILING_ENABLE : 0;
  for (int lane = 0; lane < lanes; ++lane) {
    lanes_.push_back({cl::CommandQueue(device_->context(), device_->handle(), properties),
                      Uploader(device_, counters_), Launcher(device_, kernels_)});
  }
}

Executor::~Executor() {
  wait();
}

MemoryPath Executor::path_for(std::span<const PlaneShape> shapes) const {
  if (path_ != MemoryPath::image) return path_;
  const std::optional<std::string> obstacle = obstacle_to_images(*device_, shapes);
  if (!obstacle) return path_;
  if (settings_.path == MemoryPath::automatic) return MemoryPath::buffer;
  throw Error(Failure::unsupported, text("memory-path=image cannot take these frames: ", *obstacle,
                                         ". Use memory-path=auto or buffer."));
}

Executor::Lane& Executor::next_lane() {
  Lane& lane = lanes_[turn_++ % lanes_.size()];
  if (lane.last_frame) lane.last_frame->wait_for_success();
  return lane;
}

void Executor::run(const std::shared_ptr<const Plan>& plan, const Planes& input, const Planes& output,
                   MemoryPath path, bool download) {
  Lane& lane = next_lane();
  const FinishOnFailure guard(lane.queue);
  submit(lane, plan, input, output, path, download);
}

void Executor::submit(Lane& lane, const std::shared_ptr<const Plan>& plan, const Planes& input,
                      const Planes& output, MemoryPath path, bool download) {
  const auto frame = std::make_shared<Fence>(device_, timings());
  const auto upload = std::make_shared<Fence>(device_, timings());
  frame->depend_on(upload);
  Uploader::Claimed source = lane.uploader.claim(lane.queue, input, path, *frame);
  std::optional<Store::Lease> target;
  const FinishOnFailure before_the_leases_end(lane.queue);

  // Tables go first: from pageable memory, their upload would wait on the host for the frame's.
  lane.launcher.prepare(lane.queue, plan, texels_of(source.bindings), *frame);

  target = output.front().store->lease(lane.queue, DeviceAccess::overwrite, *frame);
  if (!target) throw std::logic_error("the output frame is still mapped");
  std::vector<Binding> bindings;
  for (const Plane& plane : output)
    bindings.push_back(bind_in_place(target->location(), plane.layout, 0));
  device_->submissions().run([&] {
    lane.uploader.enqueue_uploads(lane.queue, source, *upload);
    lane.launcher.launch(lane.queue, source.bindings, bindings, *frame, settings_.profile);
    if (download) target->prefetch(lane.queue, *frame, *counters_);
    flush(lane.queue);
  });

  for (Store::Lease& lease : source.leases) lease.commit(source.uploads ? upload : frame);
  target->commit(frame);
  const std::lock_guard lock(last_frames_mutex_);
  lane.last_frame = frame;
}

void Executor::download(Store& store) {
  Lane& lane = next_lane();
  const FinishOnFailure guard(lane.queue);
  FencePtr frame = store.prefetch(lane.queue, timings(), *counters_);
  const std::lock_guard lock(last_frames_mutex_);
  lane.last_frame = std::move(frame);
}

void Executor::drain() {
  for (const Lane& lane : lanes_) {
    if (lane.last_frame) lane.last_frame->wait_for_success();
  }
}

void Executor::wait() noexcept {
  for (const Lane& lane : lanes_) {
    std::unique_lock lock(last_frames_mutex_);
    const FencePtr frame = lane.last_frame;
    lock.unlock();
    if (frame) frame->wait();
  }
}

}  // namespace clvideo
