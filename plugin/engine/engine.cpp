#include "engine/engine.hpp"

#include "compute/stores/plane_images.hpp"
#include "compute/stores/stores.hpp"
#include "memory/formats/buffer_layout.hpp"
#include "memory/formats/repack.hpp"
#include "memory/host/mapped_surface.hpp"
#include "memory/opencl/allocator.hpp"
#include "memory/opencl/decoder_frames.hpp"

namespace clvideo {
namespace {

// Narrows the planes of `stored` to those of `part`, which begins at `origin`.
Planes narrowed(Planes frame, const Picture& stored, const Picture& part, Position origin) {
  // The plan itself finds its part of a packed frame.
  if (stored.size == part.size || part.packed_at) return frame;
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

Planes as_plans_see(Planes frame, const Stream& stream) {
  if (const std::optional<PlaneShape>& dense = stream.dense) {
    PlaneLayout& layout = frame.front().layout;
    invariant(std::cmp_equal(layout.stride, layout.shape.row_bytes()),
              "a frame that carries a tensor has no padding");
    layout = {*dense, layout.offset, static_cast<ptrdiff_t>(dense->row_bytes())};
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
  path_ = executor_.path_for(stored_shapes(input.picture));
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
  if (!input.memory->is_external())
    gst_query_add_allocation_param(query, allocator_.get(), nullptr);
}

void Engine::build(std::span<const Plan> plans, std::span<const Stream* const> inputs,
                   const Stream& output) {
  std::vector<std::vector<PlaneShape>> shapes;
  for (const Stream* input : inputs) shapes.push_back(stored_shapes(input->picture));
  executor_.build(plans, shapes,
                  output.dense ? std::vector{*output.dense} : stored_shapes(output.picture));
}

BufferPtr Engine::run(const FrameTask& task) {
  // The count is of frames, and one frame may be copied on its way in and again on its way out.
  const uint64_t most_copies = counters_->host_copies + task.inputs.size();
  BufferPtr result =
      task.output->memory->is_external() ? run_to_external(task) : run_to_own(task, task.download);
  counters_->host_copies = std::min<uint64_t>(counters_->host_copies, most_copies);
  return result;
}

BufferPtr Engine::run_to_own(const FrameTask& task, bool download) {
  const GstVideoInfo& info = task.output->info;
  BufferPtr result = pools_.acquire(opencl_memory(), *task.output, importer_, lanes_for(task));
  const StorePtr store = store_of(gst_buffer_peek_memory(result.get(), 0));
  if (packing_of(info.finfo->format) != Packing::on_host) {
    submit(task, planes_in(store, layout_of(info, task.output_picture)), download);
    return result;
  }
  const Planes target = working_planes(unpacked_output_, task.output_picture);
  submit(task, target, true);
  pack_frame(target, task.output_picture, info, HostMapping(*store, HostAccess::write).data());
  ++counters_->host_copies;
  return result;
}

BufferPtr Engine::run_to_external(const FrameTask& task) {
  const Stream& output = *task.output;
  BufferPtr result = pools_.acquire(*output.memory, output, importer_, lanes_for(task));
  if (is_native(output.info.finfo->format)) {
    const ImportedFrame target(result.get(), output.info, plane_shapes(task.output_picture),
                               importer_, HostAccess::write);
    if (target.is_external()) {
      submit(task, target.planes(), false);
      drain();
      target.release();
      ++counters_->exports;
      return result;
    }
  }
  copy_frame(run_to_own(task, true).get(), result.get(), output.info);
  ++counters_->host_copies;
  return result;
}

void Engine::submit(const FrameTask& task, const Planes& target, bool download) {
  std::vector<ImportedFrame> imports;
  std::vector<Planes> sources;
  sources.reserve(task.inputs.size());
  for (const InputFrame& input : task.inputs)
    sources.push_back(as_plans_see(planes_of(input, sources.size(), imports), *input.stream));

  MemoryPath path = path_;
  if (!task.inputs_vary) {
    path_ = path = executor_.path_for(stored_shapes(task.inputs.front().stream->picture));
    // A crop meta can bring a frame that is larger than the caps say, and too large for images.
    const std::vector<PlaneShape> shapes = shapes_of(sources.front());
    if (path == MemoryPath::image && obstacle_to_images(*device(), shapes))
      path = executor_.path_for(shapes);
  }

  const bool borrows = std::ranges::any_of(imports, &ImportedFrame::is_borrowed);
  const FencePtr read =
      executor_.run(task.plan, std::move(sources), as_plans_see(target, *task.output),
                    {path, download, borrows, task.inputs_vary});
  // Only borrowed frames need holding. Our own memory keeps a fence instead.
  std::erase_if(imports, std::not_fn(&ImportedFrame::is_borrowed));
  if (read && borrows) hold_until_read(std::move(imports), read, lanes_for(task));
}

Planes Engine::planes_of(const InputFrame& input, size_t index,
                         std::vector<ImportedFrame>& imports) {
  const GstVideoInfo& info = input.stream->info;
  Picture stored = input.picture;
  stored.size = stored_size(input.buffer, info);
  const BufferPtr mapped = is_surface(input.buffer) ? map_surface(input.buffer, info) : nullptr;
  GstBuffer* buffer = mapped ? mapped.get() : input.buffer;
  Planes planes;
  if (packing_of(info.finfo->format) == Packing::on_host) {
    unpacked_inputs_.resize(std::max(unpacked_inputs_.size(), index + 1));
    planes = working_planes(unpacked_inputs_[index], stored);
    unpack_frame(buffer, info, stored, planes);
    ++counters_->host_copies;
  } else {
    ImportedFrame imported(buffer, info, stored_shapes(stored), importer_, HostAccess::read);
    planes = imported.planes();
    if (imported.is_external()) ++counters_->imports;
    imports.push_back(std::move(imported));
  }
  return narrowed(std::move(planes), stored, input.picture, input.origin);
}

void Engine::hold_until_read(std::vector<ImportedFrame> borrowed, const FencePtr& read,
                             size_t lanes) {
  // Any other producer may need this very buffer for its next frame, and then none would come.
  if (!std::ranges::all_of(borrowed, &ImportedFrame::is_from_endless_pool)) {
    read->wait();
    return;
  }
  try {
    held_inputs_.push_back({{}, read});
  } catch (...) {
    read->wait();
    throw;
  }
  held_inputs_.back().frames = std::move(borrowed);
  // The executor has waited for the oldest already, to use its lane again.
  for (; held_inputs_.size() > lanes; held_inputs_.pop_front()) held_inputs_.front().read->wait();
}

size_t Engine::lanes_for(const FrameTask& task) const {
  size_t input_bytes = 0;
  for (const InputFrame& input : task.inputs) input_bytes += input.stream->info.size;
  return executor_.lanes_for(std::max(input_bytes, task.output->info.size));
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
