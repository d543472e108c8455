#include "compute/executor.hpp"

#include "base/text.hpp"
#include "compute/stores/plane_images.hpp"

namespace clvideo {
namespace {

size_t bytes_in(std::span<const Planes> frames) {
  size_t bytes = 0;
  for (const Planes& frame : frames) {
    for (const Plane& plane : frame)
      bytes += plane.layout.shape.row_bytes() * plane.layout.shape.rows;
  }
  return bytes;
}

void hand_over(ExternalMemory::Handover call, const cl::CommandQueue& queue,
               std::span<const cl_mem> buffers, cl::Event* done) {
  check(call(queue(), buffers.size(), buffers.data(), 0, nullptr,
             done != nullptr ? &(*done)() : nullptr),
        "handing external memory over");
}

}  // namespace

Executor::Executor(DevicePtr device, Settings settings, std::shared_ptr<Counters> counters)
    : device_(std::move(device)),
      settings_(settings),
      path_(choose_path(device_->info(), settings.path)),
      counters_(std::move(counters)),
      is_across_bus_(!device_->info().shares_host_memory() && path_ != MemoryPath::svm),
      kernels_(
          device_, counters_,
          settings.path == MemoryPath::automatic && device_->info().quirks.sampler_gains_nothing) {
  const cl_command_queue_properties properties = settings.profile ? CL_QUEUE_PROFILING_ENABLE : 0;
  while (lanes_.size() < lanes_for(0)) {
    lanes_.push_back(
        {std::make_shared<LaneQueue>(device_->context(), device_->handle(), properties),
         Uploader(device_, counters_), Launcher(device_, kernels_)});
  }
}

Executor::~Executor() {
  wait();
}

MemoryPath Executor::path_for(std::span<const PlaneShape> shapes) const {
  if (path_ != MemoryPath::image) return path_;
  const std::optional<std::string> obstacle = obstacle_to_images(*device_, shapes);
  const bool is_forced = settings_.path == MemoryPath::image;
  if (!obstacle && (is_forced || !are_slow_as_images(device_->info(), shapes))) return path_;
  if (!is_forced) return MemoryPath::buffer;
  throw Error(Failure::unsupported, text("memory-path=image cannot take these frames: ", *obstacle,
                                         ". Use memory-path=auto or buffer."));
}

// Programs that take images take buffers too, so a frame may come either way and need no build.
FrameTypes Executor::types_of(std::span<const PlaneShape> first_input, size_t inputs,
                              std::span<const PlaneShape> output, bool has_images) const {
  const bool takes_images =
      has_images || (inputs == 1 && !obstacle_to_images(*device_, first_input) &&
                     path_for(first_input) == MemoryPath::image);
  return {first_input, output, takes_images ? texels_for(*device_, first_input) : Texels{}};
}

void Executor::build(std::span<const Plan> plans, std::span<const std::vector<PlaneShape>> inputs,
                     std::span<const PlaneShape> output) {
  const FrameTypes types = inputs.empty() ? FrameTypes(output, output, {})
                                          : types_of(inputs.front(), inputs.size(), output, false);
  std::vector<ProgramKey> programs;
  for (const Plan& plan : plans)
    std::ranges::copy(programs_for(plan, types, device_->info()), std::back_inserter(programs));
  kernels_.build(programs);
}

// A frame is submitted, uploaded, filtered and downloaded, so four lanes keep every step busy.
// Small frames finish sooner than a thread wakes, and need two more. With shared memory two
// suffice: one runs while the next waits.
size_t Executor::lanes_for(size_t frame_bytes) const {
  constexpr size_t small_frame = size_t{4} << 20;
  if (device_->info().shares_host_memory()) return 2;
  return frame_bytes <= small_frame ? 6 : 4;
}

Executor::Lane& Executor::next_lane(size_t frame_bytes) {
  Lane& lane = lanes_[turn_++ % lanes_for(frame_bytes)];
  if (lane.last_frame) lane.last_frame->wait_for_success();
  return lane;
}

// A frame stays on the queue that made it, because crossing to another costs as much as two
// launches. Plans of several frames would all end up on one queue, and none would overlap.
QueuePtr Executor::queue_for(const Lane& lane, std::span<const Planes> inputs) const {
  const StorePtr store = inputs.size() == 1 ? inputs.front().front().store : nullptr;
  if (!is_across_bus_ || settings_.profile || !store || store->device() != device_)
    return lane.own_queue;
  const QueuePtr producers = store->writing_queue();
  return producers ? producers : lane.own_queue;
}

FencePtr Executor::run(const std::shared_ptr<const Plan>& plan, std::vector<Planes> inputs,
                       const Planes& output, const Transfers& transfers) {
  const auto [path, download, are_inputs_awaited, inputs_vary] = transfers;
  invariant(inputs_vary || !inputs.empty(), "a plan has an input");
  Store& output_store = *output.front().store;
  if (download) output_store.allocate_on_host();
  Lane& lane = next_lane(std::max(bytes_in(inputs), output_store.size()));
  lane.queue = queue_for(lane, inputs);
  const auto frame = std::make_shared<Fence>(*device_, timings());
  const auto upload = std::make_shared<Fence>(*device_, timings());
  frame->depend_on(upload);
  for (const FencePtr& fence : {frame, upload})
    fence->promise(is_across_bus_ && !settings_.profile ? lane.queue : nullptr);
  Uploader::Claimed source;
  std::optional<Store::Lease> target;
  const FinishOnFailure before_the_leases_end(*lane.queue);

  source = claim_and_prepare(lane, plan, std::move(inputs), output, transfers, *frame);
  for (const Store::Lease& lease : source.leases) lease.pass_failures_to(*frame);
  target = output_store.lease(*lane.queue, DeviceAccess::overwrite, *frame);
  invariant(target.has_value(), "an output frame is not mapped");
  // An event for the upload frees the inputs sooner. It is worth its cost only if a download
  // follows, or if the caller waits for the inputs.
  const bool frees_early = source.is_all_uploaded && (download || are_inputs_awaited);
  const FencePtr& read = frees_early ? upload : frame;
  counters_->uploads += source.frames_uploaded;
  std::vector<cl_mem> external{target->external()};
  for (const Store::Lease& lease : source.leases) external.push_back(lease.external());
  std::erase(external, nullptr);
  submit(lane,
         {std::move(source.uploads), std::move(source.memories),
          memory_in_place(target->location(), 0), std::move(external),
          download ? target->begin_download(*counters_) : nullptr, upload, frees_early, frame});

  set_last_frame(lane, frame);
  try {
    for (Store::Lease& lease : source.leases) lease.commit(read);
    target->commit(frame);
  } catch (...) {
    // The commands may not be in the queue yet, so finishing it would not keep them off the memory.
    frame->wait();
    throw;
  }
  return lane.uploader.is_all_staged(source) ? nullptr : read;
}

void Executor::submit(Lane& lane, Submission submission) {
  if (!is_across_bus_) {
    const std::lock_guard lock(device_->submission_mutex());
    enqueue(lane, submission);
    return;
  }
  // The lane is left alone, and this executor lives, until the frame's fence has ended.
  device_->submission_thread().post([this, &lane, own = std::move(submission)] {
    try {
      enqueue(lane, own);
    } catch (...) {
      clFinish((*lane.queue)());
      own.upload_fence->abandon();
      own.frame_fence->abandon();
    }
  });
}

void Executor::enqueue(Lane& lane, const Submission& submission) {
  LaneQueue& queue = *lane.queue;
  Fence& frame = *submission.frame_fence;
  // Tables go first: from pageable memory, their upload would wait on the host for the frame's.
  lane.launcher.enqueue_tables(queue, frame);
  lane.uploader.enqueue_uploads(queue, submission.uploads, *submission.upload_fence,
                                submission.is_upload_awaited);
  const std::span<const cl_mem> external = submission.external;
  if (!external.empty())
    hand_over(device_->external_memory().acquire, queue, external, frame.inner_event());
  lane.launcher.launch(queue, submission.inputs, submission.output, frame,
                       submission.download && is_across_bus_);
  if (!external.empty())
    hand_over(device_->external_memory().release, queue, external, frame.next_event());
  if (submission.download) submission.download(queue, frame);
  flush(queue);
  submission.upload_fence->fulfil();
  // This comes last, because the executor may be destroyed as soon as the frame has ended.
  frame.fulfil();
}

Uploader::Claimed Executor::claim_and_prepare(Lane& lane, const std::shared_ptr<const Plan>& plan,
                                              std::vector<Planes> inputs, const Planes& output,
                                              const Transfers& transfers, Fence& fence) {
  const auto claim = [&](std::vector<Planes> frames) {
    const bool may_be_images = frames.size() == 1 && !transfers.inputs_vary;
    return lane.uploader.claim(*lane.queue, std::move(frames), transfers.path, may_be_images,
                               fence);
  };
  Uploader::Claimed source = claim(std::move(inputs));
  for (;;) {
    Launcher::Task task{plan, {std::move(source.places)}};
    for (const Plane& plane : output) task.places.output.push_back(plane.layout);
    task.types =
        transfers.inputs_vary
            ? FrameTypes(shapes_of(output), shapes_of(output), {})
            : types_of(shapes_of(source.frames.front()), source.frames.size(), shapes_of(output),
                       std::ranges::any_of(task.places.inputs.front(), &InputPlace::texel));
    const std::vector<ProgramKey> unbuilt = lane.launcher.prepare(std::move(task));
    if (unbuilt.empty()) return source;
    // A build takes seconds, for which the frame's other readers need not wait.
    source.leases.clear();
    kernels_.build(unbuilt);
    source = claim(source.frames);
  }
}

void Executor::download(Store& store) {
  Lane& lane = next_lane(store.size());
  const FinishOnFailure guard(*lane.own_queue);
  const auto download = std::make_shared<Fence>(*device_, timings());
  store.prefetch(*lane.own_queue, download, *counters_);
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
