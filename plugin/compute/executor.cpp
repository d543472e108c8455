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

void hand_over(ExternalMemory::Handover call, const cl::CommandQueue& queue,
               std::span<const cl_mem> buffers, Fence* fence) {
  if (buffers.empty()) return;
  cl_event* done = fence != nullptr ? &(*fence->next_event())() : nullptr;
  check(call(queue(), buffers.size(), buffers.data(), 0, nullptr, done),
        "handing external memory over");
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

FencePtr Executor::run(const std::shared_ptr<const Plan>& plan, const Planes& input,
                       const Planes& output, MemoryPath path, bool download) {
  Store& output_store = *output.front().store;
  if (download) output_store.allocate_on_host();
  Lane& lane = next_lane();
  const auto frame = std::make_shared<Fence>(device_, timings());
  const auto upload = std::make_shared<Fence>(device_, timings());
  frame->depend_on(upload);
  Uploader::Claimed source;
  std::optional<Store::Lease> target;
  const FinishOnFailure before_the_leases_end(lane.queue);

  source = claim_and_prepare(lane, plan, input, output, path, *frame);
  for (const Store::Lease& lease : source.leases) lease.pass_failures_to(*frame);
  target = output_store.lease(lane.queue, DeviceAccess::overwrite, *frame);
  invariant(target.has_value(), "an output frame is not mapped");
  std::vector<Binding> bindings;
  for (const Plane& plane : output)
    bindings.push_back(bind_in_place(target->location(), plane.layout, 0));
  std::vector<cl_mem> external{target->external()};
  for (const Store::Lease& lease : source.leases) external.push_back(lease.external());
  std::erase(external, nullptr);
  device_->submissions().run([&] {
    lane.uploader.enqueue_uploads(lane.queue, source, *upload);
    hand_over(device_->external_memory().acquire, lane.queue, external, nullptr);
    lane.launcher.launch(lane.queue, source.bindings, bindings, *frame, settings_.profile);
    hand_over(device_->external_memory().release, lane.queue, external, frame.get());
    if (download) target->prefetch(lane.queue, *frame, *counters_);
    flush(lane.queue);
  });

  const FencePtr& read = source.uploads ? upload : frame;
  for (Store::Lease& lease : source.leases) lease.commit(read);
  target->commit(frame);
  set_last_frame(lane, frame);
  return lane.uploader.is_staged(source) ? nullptr : read;
}

Uploader::Claimed Executor::claim_and_prepare(Lane& lane, const std::shared_ptr<const Plan>& plan,
                                              const Planes& input, const Planes& output,
                                              MemoryPath path, Fence& fence) {
  Uploader::Claimed source = lane.uploader.claim(lane.queue, input, path, fence);
  // Tables go first: from pageable memory, their upload would wait on the host for the frame's.
  for (;;) {
    const Launcher::Task task{plan, shapes_of(input), shapes_of(output),
                              texels_of(source.bindings)};
    if (lane.launcher.prepare(lane.queue, task, fence)) return source;
    // A build takes seconds, for which the frame's other readers need not wait.
    source.leases.clear();
    kernels_.build(kernels_for(*plan, task.texels, device_->info()));
    source = lane.uploader.claim(lane.queue, source.planes, path, fence);
  }
}

void Executor::download(Store& store) {
  Lane& lane = next_lane();
  const FinishOnFailure guard(lane.queue);
  const auto download = std::make_shared<Fence>(device_, timings());
  store.prefetch(lane.queue, download, *counters_);
  set_last_frame(lane, download);
}

void Executor::set_last_frame(Lane& lane, FencePtr frame) {
  const std::lock_guard lock(last_frames_mutex_);
  lane.last_frame.swap(frame);
}

void Executor::check() {
  for (const Lane& lane : lanes_) {
    if (lane.last_frame && lane.last_frame->has_ended()) lane.last_frame->wait_for_success();
  }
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
