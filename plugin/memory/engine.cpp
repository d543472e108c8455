#include "memory/engine.hpp"

#include "compute/plane_images.hpp"
#include "compute/stores/stores.hpp"
#include "memory/allocator.hpp"
#include "memory/buffer_layout.hpp"
#include "memory/decoder_frames.hpp"
#include "memory/mapped_surface.hpp"
#include "memory/repack.hpp"
#include "plan/packed_plan.hpp"

namespace clvideo {
namespace {

// Narrows the planes of `stored` to those of `part`, which begins at `origin`.
Planes narrowed(Planes frame, const Picture& stored, const Picture& part, Position origin) {
  if (stored.size == part.size) return frame;
  Picture skipped = stored;
  skipped.size = {origin.x, origin.y};
  const std::vector<PlaneShape> shapes = plane_shapes(part);
  const std::vector<PlaneShape> corners = plane_shapes(skipped);
  for (size_t i = 0; i < frame.size(); ++i) {
    PlaneLayout& layout = frame[i].layout;
    layout.offset += corners[i].rows * layout.stride + corners[i].row_bytes();
    layout.shape = shapes[i];
  }
  return frame;
}

void copy_frame(GstBuffer* from, GstBuffer* to, GstVideoInfo info) {
  GstVideoFrame source;
  GstVideoFrame target;
  bool copied = false;
  if (gst_video_frame_map(&source, &info, from, GST_MAP_READ) != FALSE) {
    if (gst_video_frame_map(&target, &info, to, GST_MAP_WRITE) != FALSE) {
      copied = gst_video_frame_copy(&target, &source) != FALSE;
      gst_video_frame_unmap(&target);
    }
    gst_video_frame_unmap(&source);
  }
  if (!copied) throw opencl_error(CL_MAP_FAILURE, "copying a frame through the host");
}

}  // namespace

Engine::Engine(GstElement* element, DevicePtr device, Executor::Settings settings,
               std::shared_ptr<Counters> counters, std::shared_ptr<Reporter> reporter)
    : executor_(device, settings, counters),
      counters_(std::move(counters)),
      allocator_(
          make_allocator({device, executor_.path(), counters_, std::move(reporter), host_demand_})),
      importer_{std::move(device), executor_.path(), allocator_.get(), element},
      path_(executor_.path()) {}

void Engine::check_streams(const Stream& input, const Stream& output) {
  for (const Stream* stream : {&input, &output}) {
    const size_t working_size = FrameLayout::compact(plane_shapes(stream->picture)).size;
    device()->check_allocation(std::max(stream->info.size, working_size), "A frame");
  }
  path_ = executor_.path_for(stored_shapes(input.info, input.picture));
}

void Engine::offer_memory(GstQuery* query, const Stream& input, bool with_pool) {
  const GstVideoInfo& info = input.info;
  if (packing_of(info.finfo->format) == Packing::on_host) return;
  // With a buffer for each lane, upstream fills one while the others travel.
  const auto buffers = static_cast<unsigned>(executor_.lanes_for(info.size));
  const auto pool = with_pool
                        ? input.memory->make_pool(importer_, {input.caps.get(), info.size, buffers})
                        : nullptr;
  gst_query_add_allocation_pool(query, pool.get(), info.size, buffers, 0);
  if (!input.memory->is_external) gst_query_add_allocation_param(query, allocator_.get(), nullptr);
}

void Engine::build(std::vector<Plan> plans, const Stream& input, const Stream& output) {
  for (Plan& plan : plans) {
    if (packing_of(input.info.finfo->format) == Packing::on_device)
      plan = with_packed_input(std::move(plan), input.picture, {});
    if (packing_of(output.info.finfo->format) == Packing::on_device)
      plan = with_packed_output(std::move(plan), output.picture);
  }
  executor_.build(plans, stored_shapes(input.info, input.picture),
                  stored_shapes(output.info, output.picture));
}

BufferPtr Engine::run(GstBuffer* buffer, const Stream& input, const Stream& output,
                      const FramePlan& frame, bool download) {
  // The count is of frames, and one frame may be copied on its way in and again on its way out.
  const uint64_t copies_before = counters_->host_copies;
  BufferPtr result = output.memory->is_external
                         ? run_to_external(buffer, input, output, frame)
                         : run_to_own(buffer, input, output, frame, download);
  counters_->host_copies = std::min<uint64_t>(counters_->host_copies, copies_before + 1);
  return result;
}

BufferPtr Engine::run_to_own(GstBuffer* buffer, const Stream& input, const Stream& output,
                             const FramePlan& frame, bool download) {
  BufferPtr result =
      own_pool_.acquire(opencl_memory(), output, importer_, lanes_for(input, output));
  const StorePtr store = store_of(gst_buffer_peek_memory(result.get(), 0));
  if (packing_of(output.info.finfo->format) != Packing::on_host) {
    submit(buffer, input, output, frame, planes_in(store, layout_of(output.info, frame.output)),
           download);
    return result;
  }
  const Planes target = working_planes(unpacked_output_, frame.output);
  submit(buffer, input, output, frame, target, true);
  pack_frame(target, frame.output, output.info, HostMapping(*store, HostAccess::write).data());
  ++counters_->host_copies;
  return result;
}

BufferPtr Engine::run_to_external(GstBuffer* buffer, const Stream& input, const Stream& output,
                                  const FramePlan& frame) {
  BufferPtr result =
      external_pool_.acquire(*output.memory, output, importer_, lanes_for(input, output));
  if (is_native(output.info.finfo->format)) {
    const ImportedFrame target(result.get(), output.info, plane_shapes(frame.output), importer_,
                               HostAccess::write);
    if (target.is_external()) {
      submit(buffer, input, output, frame, target.planes(), false);
      drain();
      target.deliver();
      ++counters_->exports;
      return result;
    }
  }
  copy_frame(run_to_own(buffer, input, output, frame, true).get(), result.get(), output.info);
  ++counters_->host_copies;
  return result;
}

void Engine::submit(GstBuffer* buffer, const Stream& input, const Stream& output,
                    const FramePlan& frame, const Planes& target, bool download) {
  const Packing packing = packing_of(input.info.finfo->format);
  Picture stored = frame.input;
  stored.size = stored_size(buffer, input.info);
  const BufferPtr mapped = is_surface(buffer) ? map_surface(buffer, input.info) : nullptr;
  if (mapped) buffer = mapped.get();
  std::optional<ImportedFrame> imported;
  Planes source;
  if (packing == Packing::on_host) {
    source = working_planes(unpacked_input_, stored);
    unpack_frame(buffer, input.info, stored, source);
    ++counters_->host_copies;
  } else {
    source = imported
                 .emplace(buffer, input.info, stored_shapes(input.info, stored), importer_,
                          HostAccess::read)
                 .planes();
    if (imported->is_external()) ++counters_->imports;
  }

  PackedRequest request{.plan = frame.plan, .origin = frame.origin};
  if (packing_of(output.info.finfo->format) == Packing::on_device) request.output = frame.output;
  if (packing == Packing::on_device) {
    request.stored = stored;
  } else {
    source = narrowed(std::move(source), stored, frame.input, frame.origin);
  }
  path_ = executor_.path_for(stored_shapes(input.info, input.picture));
  // A crop meta can bring a frame that is larger than the caps say, and too large for images.
  const MemoryPath path =
      path_ == MemoryPath::image && obstacle_to_images(*device(), shapes_of(source))
          ? executor_.path_for(shapes_of(source))
          : path_.load();
  const FencePtr input_read = executor_.run(with_packing(request), source, target, path, download);
  if (imported && imported->is_borrowed() && input_read)
    hold_until_read(*std::move(imported), input_read, lanes_for(input, output));
}

std::shared_ptr<const Plan> Engine::with_packing(const PackedRequest& request) {
  if (!request.stored && !request.output) return request.plan;
  return packed_plans_.get(request, [&] {
    Plan plan = *request.plan;
    if (request.stored) plan = with_packed_input(std::move(plan), *request.stored, request.origin);
    return request.output ? with_packed_output(std::move(plan), *request.output) : plan;
  });
}

void Engine::hold_until_read(ImportedFrame input, const FencePtr& read, size_t lanes) {
  // Any other producer may need this very buffer for its next frame, and then none would come.
  if (!input.is_from_endless_pool()) {
    read->wait();
    return;
  }
  held_inputs_.push_back({std::move(input), read});
  // The executor has waited for the oldest already, to use its lane again.
  for (; held_inputs_.size() > lanes; held_inputs_.pop_front()) held_inputs_.front().read->wait();
}

size_t Engine::lanes_for(const Stream& input, const Stream& output) const {
  return executor_.lanes_for(std::max(input.info.size, output.info.size));
}

void Engine::check() {
  executor_.check();
  while (!held_inputs_.empty() && held_inputs_.front().read->has_ended()) held_inputs_.pop_front();
}

void Engine::drain() {
  executor_.drain();
  held_inputs_.clear();
}

Planes Engine::working_planes(StorePtr& store, const Picture& picture) {
  const FrameLayout layout = FrameLayout::compact(plane_shapes(picture));
  if (!store || store->size() != layout.size) {
    store = make_store(device(), executor_.path(), layout.size, counters_);
  }
  return planes_in(store, layout);
}

bool Engine::is_on_device(GstBuffer* buffer) const {
  if (gst_buffer_n_memory(buffer) != 1) return false;
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  const StorePtr store = store_of(memory);
  // A decoder's frame is still its own, and no use to an application's kernels.
  return store && !GST_MEMORY_FLAG_IS_SET(memory, kDecoderMemory) && store->device() == device() &&
         store->is_on_device();
}

void Engine::start_download(GstBuffer* buffer) {
  if (is_on_device(buffer)) executor_.download(*store_of(gst_buffer_peek_memory(buffer, 0)));
}

}  // namespace clvideo
