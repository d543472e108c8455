#include "memory/engine.hpp"

#include "compute/stores/stores.hpp"
#include "memory/buffer_planes.hpp"
#include "memory/repack.hpp"
#include "memory/video_formats.hpp"

namespace clvideo {
namespace {

// Narrows the planes of `stored` to those of `part`, which begins at `origin`.
void narrow(Planes& frame, const Picture& stored, const Picture& part, Size origin) {
  if (stored.size == part.size) return;
  Picture skipped = stored;
  skipped.size = origin;
  const std::vector<PlaneShape> shapes = plane_shapes(part);
  const std::vector<PlaneShape> corners = plane_shapes(skipped);
  for (size_t i = 0; i < frame.size(); ++i) {
    PlaneLayout& layout = frame[i].layout;
    layout.offset += corners[i].rows * layout.stride + corners[i].row_bytes();
    layout.shape = shapes[i];
  }
}

}  // namespace

Stream::Stream(GstCaps* fixed_caps)
    : caps(gst_caps_ref(fixed_caps), UnrefMiniObject{}),
      info(video_info_of(fixed_caps)),
      picture(picture_of(info)) {}

Engine::Engine(DevicePtr device, Executor::Settings settings, std::shared_ptr<Counters> counters,
               std::shared_ptr<Reporter> reporter)
    : executor_(device, settings, counters),
      counters_(std::move(counters)),
      allocator_(
          make_allocator({std::move(device), executor_.path(), counters_, std::move(reporter)})),
      path_(executor_.path()) {}

Engine::~Engine() {
  if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
}

void Engine::check_streams(const Stream& input, const Stream& output) {
  for (const Stream* stream : {&input, &output}) {
    const size_t working_size = FrameLayout::compact(plane_shapes(stream->picture)).size;
    device()->check_allocation(std::max(stream->info.size, working_size), "A frame");
  }
  path_ = executor_.path_for(plane_shapes(input.picture));
}

void Engine::offer_memory(GstQuery* query, GstCaps* caps, bool with_pool) const {
  const GstVideoInfo info = video_info_of(caps);
  if (!is_native(info.finfo->format)) return;
  // With a buffer for each lane, upstream fills one while the others travel.
  const auto buffers = static_cast<unsigned>(executor_.lane_count());
  const auto pool = with_pool ? make_pool(allocator_.get(), caps, info.size, buffers) : nullptr;
  gst_query_add_allocation_pool(query, pool.get(), info.size, buffers, 0);
  gst_query_add_allocation_param(query, allocator_.get(), nullptr);
}

BufferPtr Engine::run(GstBuffer* buffer, const Stream& input, const Stream& output,
                      const Work& work, bool download) {
  Picture stored = work.input;
  stored.size = stored_size(buffer, input.info);
  path_ = executor_.path_for(plane_shapes(work.input));
  std::optional<BufferPlanes> planes;
  Planes source;
  if (is_native(input.info.finfo->format)) {
    planes.emplace(buffer, input.info, plane_shapes(stored));
    planes->borrow(device(), executor_.path());
    source = planes->frame();
  } else {
    const FrameLayout layout = FrameLayout::compact(plane_shapes(stored));
    source = working_frame(unpacked_input_, layout);
    unpack_frame(buffer, input.info, stored,
                 HostMapping(*unpacked_input_, HostAccess::write).data(), layout);
    ++counters_->host_copies;
  }
  narrow(source, stored, work.input, work.input_origin);
  BufferPtr result = acquire(output);
  run_from(source, result.get(), output, work, download);
  return result;
}

void Engine::run_from(const Planes& source, GstBuffer* result, const Stream& output,
                      const Work& work, bool download) {
  const StorePtr store = store_of(gst_buffer_peek_memory(result, 0));
  if (is_native(output.info.finfo->format)) {
    executor_.run(work.plan, source, planes_in(store, layout_of(output.info)), path_, download);
    return;
  }
  const FrameLayout layout = FrameLayout::compact(plane_shapes(work.output));
  executor_.run(work.plan, source, working_frame(unpacked_output_, layout), path_, true);
  pack_frame(HostMapping(*unpacked_output_, HostAccess::read).data(), layout, work.output,
             output.info, HostMapping(*store, HostAccess::write).data());
  if (source.front().store != unpacked_input_ || !unpacked_input_) ++counters_->host_copies;
}

Planes Engine::working_frame(StorePtr& store, const FrameLayout& layout) {
  if (!store || store->size() != layout.size) {
    store = make_store(device(), executor_.path(), layout.size, counters_);
  }
  return planes_in(store, layout);
}

// Always from our own pool: downloads to anyone else's memory run at a fifth of the speed.
BufferPtr Engine::acquire(const Stream& output) {
  if (pool_caps_ != output.caps) {
    if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
    pool_ =
        make_pool(allocator_.get(), output.caps.get(), output.info.size, executor_.lane_count());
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
