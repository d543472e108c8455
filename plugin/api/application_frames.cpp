#include "api/application_frames.hpp"

#include <thread>

#include "base/text.hpp"
#include "compute/host/host_copy.hpp"
#include "compute/stores/stores.hpp"
#include "memory/formats/video_formats.hpp"
#include "memory/opencl/allocator.hpp"
#include "pipeline/context.hpp"

namespace clvideo {
namespace {

struct FrameRequest {
  std::byte* pixels;
  FrameLayout layout;
  GstClvideoFrameMode mode;
  GstClvideoFrameFlags flags;
  GDestroyNotify released;
  gpointer user_data;
};

struct ApplicationFrame {
  FrameRequest request;
  StorePtr store;

  void copy_back() const {
    const HostMapping newest(*store, HostAccess::read);
    if (request.mode == GST_CLVIDEO_FRAME_SHARED) return;
    std::vector<PlaneCopy> copies;
    copies.reserve(request.layout.planes.size());
    for (const PlaneLayout& plane : request.layout.planes)
      copies.push_back({newest.data(), plane, request.pixels, plane});
    copy_planes(copies);
  }
};

void finish_frame(ApplicationFrame* frame) noexcept {
  const FrameRequest& request = frame->request;
  if (request.mode == GST_CLVIDEO_FRAME_SHARED ||
      (request.flags & GST_CLVIDEO_FRAME_FLAG_COPY_BACK) != 0) {
    Reporter(nullptr).guard(false, [&] {
      frame->copy_back();
      return true;
    });
  }
  frame->store.reset();
  if (request.released != nullptr) request.released(request.user_data);
  delete frame;
}

// The kernels may be waiting for something that the releasing thread has yet to do.
void release_frame(ApplicationFrame* frame) noexcept {
  try {
    if (!frame->store->is_idle()) return std::thread(finish_frame, frame).detach();
  } catch (...) {
    GST_WARNING("no thread to release a frame on; waiting for the device here");
  }
  finish_frame(frame);
}

GQuark frame_key() {
  return g_quark_from_static_string("clvideo-application-frame");
}

const ApplicationFrame* application_frame_of(GstBuffer* buffer) {
  if (!GST_IS_BUFFER(buffer) || gst_buffer_n_memory(buffer) != 1) return nullptr;
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  return static_cast<ApplicationFrame*>(
      gst_mini_object_get_qdata(GST_MINI_OBJECT_CAST(memory), frame_key()));
}

Error bad_argument(const std::string& message) {
  return {Failure::settings, message};
}

void check_request(FrameRequest& request) {
  if (request.pixels == nullptr)
    throw bad_argument("The frame has no pixels. Pass a pointer to them.");
  if (request.mode != GST_CLVIDEO_FRAME_SHARED && request.mode != GST_CLVIDEO_FRAME_DEVICE) {
    throw bad_argument("The mode must be GST_CLVIDEO_FRAME_SHARED or GST_CLVIDEO_FRAME_DEVICE.");
  }
  // The last row need not have its padding.
  request.layout.size = 0;
  for (const PlaneLayout& plane : request.layout.planes) {
    if (plane.stride < static_cast<ptrdiff_t>(plane.shape.row_bytes()) || plane.stride > G_MAXINT ||
        plane.offset > G_MAXUINT) {
      throw bad_argument(text("A stride of ", plane.stride, " at offset ", plane.offset,
                              " cannot hold rows of ", plane.shape.row_bytes(),
                              " bytes. Give both in bytes."));
    }
    request.layout.size = std::max(request.layout.size, plane.offset + plane.extent());
  }
}

GstBuffer* make_frame(GstClvideoContext* context, FrameRequest request) {
  const DevicePtr& device = device_of(context);
  check_request(request);
  device->check_allocation(request.layout.size, "The frame");
  StorePtr store;
  if (request.mode == GST_CLVIDEO_FRAME_SHARED && is_aligned(request.pixels, kSharingAlignment)) {
    store = share_host_memory(device, {request.pixels, request.layout.size});
  }
  if (!store) {
    request.mode = GST_CLVIDEO_FRAME_DEVICE;
    store = copy_to_device(device, request.layout, request.pixels);
  }
  const auto allocator =
      make_allocator({device, choose_path(device->info(), MemoryPath::automatic),
                      std::make_shared<Counters>(), std::make_shared<Reporter>(nullptr)});
  auto* frame = new ApplicationFrame{std::move(request), store};
  const std::shared_ptr<ApplicationFrame> owner(frame, release_frame);
  GstMemory* memory = wrap_store(allocator.get(), StorePtr(owner, store.get()));
  gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(memory), frame_key(), frame, nullptr);
  GstBuffer* buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, memory);
  return buffer;
}

}  // namespace

int application_stride(GstBuffer* buffer) {
  const ApplicationFrame* found = application_frame_of(buffer);
  return found != nullptr ? static_cast<int>(found->request.layout.planes.front().stride) : 0;
}

}  // namespace clvideo

using namespace clvideo;

GstBuffer* gst_clvideo_frame_new(GstClvideoContext* context, gpointer pixels,
                                 const GstVideoInfo* info, GstClvideoFrameMode mode,
                                 GstClvideoFrameFlags flags, GDestroyNotify released,
                                 gpointer user_data, GError** error) {
  return guard<GstBuffer*>(error, nullptr, [&] {
    if (info == nullptr || info->finfo == nullptr || !is_native(info->finfo->format)) {
      throw bad_argument(
          "Kernels do not read this format. Use one that memory:CLMemory caps list, or "
          "wrap the pixels with gst_buffer_new_wrapped_full().");
    }
    check_frame_size({info->width, info->height});
    GstBuffer* frame =
        make_frame(context, {static_cast<std::byte*>(pixels), layout_of(*info, picture_of(*info)),
                             mode, flags, released, user_data});
    GstVideoInfo layout = *info;
    gst_buffer_add_video_meta_full(frame, GST_VIDEO_FRAME_FLAG_NONE, info->finfo->format,
                                   info->width, info->height, info->finfo->n_planes, layout.offset,
                                   layout.stride);
    return frame;
  });
}

GstBuffer* gst_clvideo_frame_new_raw(GstClvideoContext* context, gpointer pixels, guint width,
                                     guint height, gsize stride, guint element_size,
                                     GstClvideoFrameMode mode, GstClvideoFrameFlags flags,
                                     GDestroyNotify released, gpointer user_data, GError** error) {
  return guard<GstBuffer*>(error, nullptr, [&] {
    if (!std::has_single_bit(element_size) || element_size > 16) {
      throw bad_argument(
          text("An element size of ", element_size, " has no image format. Use 1, 2, 4, 8 or 16."));
    }
    const Size size{static_cast<int>(width), static_cast<int>(height)};
    check_frame_size(size);
    const int texel = element_size > 4 ? 4 : 1;
    const PlaneShape shape{.row_samples = size.width * texel,
                           .rows = size.height,
                           .type = unsigned_of(static_cast<int>(element_size) / texel),
                           .texel = texel,
                           .raw = true};
    const FrameLayout layout{{{shape, 0, static_cast<ptrdiff_t>(stride)}}};
    return make_frame(context,
                      {static_cast<std::byte*>(pixels), layout, mode, flags, released, user_data});
  });
}

GstClvideoFrameMode gst_clvideo_frame_get_mode(GstBuffer* frame) {
  const ApplicationFrame* found = application_frame_of(frame);
  return found != nullptr ? found->request.mode : GST_CLVIDEO_FRAME_NONE;
}

gboolean gst_clvideo_frame_copy_back(GstBuffer* frame, GError** error) {
  return guard<gboolean>(error, FALSE, [&] {
    const ApplicationFrame* found = application_frame_of(frame);
    if (found == nullptr)
      throw bad_argument("The buffer did not come from gst_clvideo_frame_new(). Map it instead.");
    found->copy_back();
    return TRUE;
  });
}
