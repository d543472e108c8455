#include "memory/engine.hpp"

#include "compute/stores/stores.hpp"
#include "memory/allocator.hpp"
#include "memory/buffer_layout.hpp"
#include "memory/repack.hpp"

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

}  // namespace

Engine::Engine(DevicePtr device, Executor::Settings settings, std::shared_ptr<Counters> counters,
               std::shared_ptr<Reporter> reporter)
    : executor_(device, settings, counters),
      counters_(std::move(counters)),
      allocator_(
          make_allocator({device, executor_.path(), counters_, std::move(reporter), host_demand_})),
      importer_{std::move(device), executor_.path(), allocator_.get()},
      path_(executor_.path()) {}

void Engine::Deactivate::operator()(GstBufferPool* pool) const {
  gst_buffer_pool_set_active(pool, FALSE);
  gst_object_unref(pool);
}

void Engine::check_streams(const Stream& input, const Stream& output) {
  for (const Stream* stream : {&input, &output}) {
    const size_t working_size = FrameLayout::compact(plane_shapes(stream->picture)).size;
    device()->check_allocation(std::max(stream->info.size, working_size), "A frame");
  }
  path_ = executor_.path_for(plane_shapes(input.picture));
}

void Engine::offer_memory(GstQuery* query, const Stream& input, bool with_pool) const {
  const GstVideoInfo& info = input.info;
  if (!is_native(info.finfo->format)) return;
  // With a buffer for each lane, upstream fills one while the others travel.
  const auto buffers = static_cast<unsigned>(executor_.lane_count());
  const auto pool = with_pool
                        ? input.memory->make_pool(importer_, input.caps.get(), info.size, buffers)
                        : nullptr;
  gst_query_add_allocation_pool(query, pool.get(), info.size, buffers, 0);
  gst_query_add_allocation_param(query, allocator_.get(), nullptr);
}

BufferPtr Engine::run(GstBuffer* buffer, const Stream& input, const Stream& output,
                      const FramePlan& frame, bool download) {
  const bool unpacks = !is_native(input.info.finfo->format);
  const bool packs = !is_native(output.info.finfo->format);
  Picture stored = frame.input;
  stored.size = stored_size(buffer, input.info);
  path_ = executor_.path_for(plane_shapes(frame.input));

  std::optional<ImportedFrame> imported;
  if (!unpacks) imported.emplace(buffer, input.info, plane_shapes(stored), importer_);
  const Planes source = imported ? imported->planes() : working_planes(unpacked_input_, stored);
  if (unpacks) unpack_frame(buffer, input.info, stored, source);

  BufferPtr result = acquire(output);
  const StorePtr store = store_of(gst_buffer_peek_memory(result.get(), 0));
  const Planes target = packs ? working_planes(unpacked_output_, frame.output)
                              : planes_in(store, layout_of(output.info, frame.output));
  const Executor::Fences fences =
      executor_.run(frame.plan, narrowed(source, stored, frame.input, frame.origin), target, path_,
                    download || packs);
  if (imported && imported->is_borrowed() && fences.input_read)
    hold_until_read(*std::move(imported), fences.input_read);

  if (packs)
    pack_frame(target, frame.output, output.info, HostMapping(*store, HostAccess::write).data());
  if (unpacks || (packs && fences.input_read)) ++counters_->host_copies;
  return result;
}

void Engine::hold_until_read(ImportedFrame input, const FencePtr& read) {
  // Any other producer may need this very buffer for its next frame, and then none would come.
  if (!input.is_from_endless_pool()) {
    read->wait();
    return;
  }
  held_inputs_.push_back({std::move(input), read});
  // The executor has waited for the oldest already, to use its lane again.
  for (; held_inputs_.size() > executor_.lane_count(); held_inputs_.pop_front())
    held_inputs_.front().read->wait();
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

BufferPtr Engine::acquire(const Stream& output) {
  if (pool_caps_ != output.caps) {
    pool_.reset();
    pool_.reset(
        output.memory
            ->make_pool(importer_, output.caps.get(), output.info.size, executor_.lane_count())
            .release());
    pool_caps_ = output.caps;
    gst_buffer_pool_set_active(pool_.get(), TRUE);
  }
  GstBuffer* buffer = nullptr;
  if (gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) != GST_FLOW_OK) {
    throw opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the output pool");
  }
  return BufferPtr(buffer);
}

bool Engine::is_on_device(GstBuffer* buffer) const {
  if (gst_buffer_n_memory(buffer) != 1) return false;
  const StorePtr store = store_of(gst_buffer_peek_memory(buffer, 0));
  return store && store->device() == device() && store->is_on_device();
}

void Engine::start_download(GstBuffer* buffer) {
  if (is_on_device(buffer)) executor_.download(*store_of(gst_buffer_peek_memory(buffer, 0)));
}

}  // namespace clvideo
