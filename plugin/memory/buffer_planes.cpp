#include "memory/buffer_planes.hpp"

#include "compute/stores/stores.hpp"
#include "plan/text.hpp"
#include "memory/allocator.hpp"
#include "memory/video_formats.hpp"

namespace clvideo {
namespace {

Error bad_frame(const std::string& cause) {
  return {Failure::bad_frame,
          text(cause, ". Fix the element or application that made the buffer.")};
}

// What a GstMemory remembers for as long as it lives, which is as long as its pages are certain to.
struct Borrowing {
  std::span<std::byte> bytes;
  StorePtr store;
};

std::mutex borrowings_mutex;

GQuark borrowing_key() {
  static const GQuark key = g_quark_from_static_string("clvideo-borrowing");
  return key;
}

StorePtr borrow_memory(GstMemory* memory, std::span<std::byte> bytes, const DevicePtr& device,
                       MemoryPath path) {
  // Other kinds of memory need not be at the same address, or there at all, once unmapped.
  if (gst_memory_is_type(memory, GST_ALLOCATOR_SYSMEM) == FALSE) return nullptr;
  const std::lock_guard lock(borrowings_mutex);
  auto* known = static_cast<Borrowing*>(
      gst_mini_object_get_qdata(GST_MINI_OBJECT_CAST(memory), borrowing_key()));
  const bool seen_before = known != nullptr && known->bytes.data() == bytes.data() &&
                           known->bytes.size() == bytes.size();
  if (!seen_before) {
    known = new Borrowing{bytes};
    gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(memory), borrowing_key(), known,
                              [](gpointer data) { delete static_cast<Borrowing*>(data); });
  }
  if (known->store && known->store->device() != device && known->store->device()->is_lost())
    known->store.reset();
  if (!known->store) {
    const HostAccess access = GST_MEMORY_IS_READONLY(memory) ? HostAccess::read : HostAccess::write;
    known->store = borrow_host_memory(device, path, bytes, access, seen_before);
  }
  return known->store;
}

void give_back(GstMemory* memory, Store& store) noexcept {
  try {
    store.reclaim();
  } catch (...) {
    const std::lock_guard lock(borrowings_mutex);
    gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(memory), borrowing_key(), nullptr, nullptr);
  }
}

void check_length(GstBuffer* buffer, const GstVideoInfo& info) {
  if (gst_buffer_get_video_meta(buffer) == nullptr && gst_buffer_get_size(buffer) < info.size) {
    throw bad_frame(text("The buffer is too short: it has ", gst_buffer_get_size(buffer),
                         " bytes, and ", info.finfo->name, " ", info.width, "x", info.height,
                         " needs ", info.size));
  }
}

PlaneLayout layout_in(GstBuffer* buffer, const GstVideoInfo& info, const PlaneShape& shape,
                      size_t plane) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta == nullptr) return {shape, info.offset[plane], info.stride[plane]};
  return {shape, meta->offset[plane], meta->stride[plane]};
}

// The memories that hold a plane, and its first row's offset in them.
std::tuple<guint, guint, size_t> place_of(GstBuffer* buffer, const PlaneLayout& layout) {
  const size_t size = gst_buffer_get_size(buffer);
  const size_t pitch = std::abs(layout.stride);
  const size_t before = layout.stride < 0 ? pitch * (layout.shape.rows - 1) : 0;
  const size_t extent = pitch * (layout.shape.rows - 1) + layout.shape.row_bytes();
  guint first = 0;
  guint count = 0;
  gsize skip = 0;
  if (layout.shape.rows > 1 && pitch < layout.shape.row_bytes()) {
    throw bad_frame(text("The buffer's video meta has a stride of ", layout.stride, " for rows of ",
                         layout.shape.row_bytes(), " bytes"));
  }
  if (layout.offset < before || layout.offset > size || extent > size - (layout.offset - before) ||
      gst_buffer_find_memory(buffer, layout.offset - before, extent, &first, &count, &skip) ==
          FALSE) {
    throw bad_frame(text("The buffer is too short: it has ", size,
                         " bytes, and its video meta puts ", layout.shape.rows, " rows of stride ",
                         layout.stride, " at offset ", layout.offset));
  }
  return {first, count, skip + before};
}

}  // namespace

Size stored_size(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (meta == nullptr) return {info.width, info.height};
  const Size size{static_cast<int>(meta->width), static_cast<int>(meta->height)};
  // The meta of a lone field may give either height.
  if (meta->format != info.finfo->format || meta->n_planes != info.finfo->n_planes ||
      size.width < info.width || size.height < GST_VIDEO_INFO_FIELD_HEIGHT(&info)) {
    throw bad_frame(text("The buffer's video meta describes ", meta->width, "x", meta->height,
                         " in ", meta->n_planes, " planes, which does not match the caps' ",
                         info.finfo->name, " ", info.width, "x", info.height));
  }
  check_frame_size(size);
  // Plans and working frames are sized by this before the planes are looked for. No format has less
  // than a byte for each pixel of a field.
  if (size_t{meta->width} * (meta->height / 2) > gst_buffer_get_size(buffer)) {
    throw bad_frame(text("The buffer is too short: it has ", gst_buffer_get_size(buffer),
                         " bytes, and its video meta describes ", size.width, "x", size.height));
  }
  return {size.width, std::max(size.height, info.height)};
}

Rect visible_area(GstBuffer* buffer, const GstVideoInfo& info) {
  const Size stored = stored_size(buffer, info);
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  if (crop == nullptr) return Rect::of({info.width, info.height});
  if (crop->width == 0 || crop->height == 0 || int64_t{crop->x} + crop->width > stored.width ||
      int64_t{crop->y} + crop->height > stored.height) {
    throw bad_frame(text("The buffer's crop meta selects ", crop->width, "x", crop->height, " at ",
                         crop->x, ",", crop->y, ", which is empty or outside its ", stored.width,
                         "x", stored.height, " frame"));
  }
  return {{static_cast<int>(crop->x), static_cast<int>(crop->x + crop->width)},
          {static_cast<int>(crop->y), static_cast<int>(crop->y + crop->height)}};
}

bool has_default_layout(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const guint planes = info.finfo->n_planes;
  return meta == nullptr || (std::equal(info.offset, info.offset + planes, meta->offset) &&
                             std::equal(info.stride, info.stride + planes, meta->stride));
}

void check_planes(GstBuffer* buffer, const GstVideoInfo& info, std::span<const PlaneShape> shapes) {
  check_length(buffer, info);
  for (size_t plane = 0; is_native(info.finfo->format) && plane < shapes.size(); ++plane) {
    place_of(buffer, layout_in(buffer, info, shapes[plane], plane));
  }
}

BufferPlanes::Mapping::Mapping(GstBuffer* buffer, guint first, guint count) : buffer_(buffer) {
  if (gst_buffer_map_range(buffer, first, static_cast<gint>(count), &info_, GST_MAP_READ) ==
      FALSE) {
    throw bad_frame("The buffer's memory cannot be mapped for reading");
  }
}

// The extra reference makes the buffer unwritable, so that mapping never swaps its memories.
BufferPlanes::BufferPlanes(GstBuffer* buffer, const GstVideoInfo& info,
                           std::span<const PlaneShape> shapes)
    : buffer_(gst_buffer_ref(buffer)) {
  check_length(buffer, info);
  for (size_t plane = 0; plane < shapes.size(); ++plane)
    frame_.push_back(locate(layout_in(buffer, info, shapes[plane], plane)));
}

BufferPlanes::~BufferPlanes() {
  for (const auto& [memory, store] : borrowed_) give_back(memory, *store);
}

Plane BufferPlanes::locate(const PlaneLayout& layout) {
  const auto [first, count, offset] = place_of(buffer_.get(), layout);
  Plane plane{{layout.shape, offset, layout.stride}};
  GstMemory* memory = gst_buffer_peek_memory(buffer_.get(), first);
  if (count == 1) plane.store = store_of(memory);
  if (plane.store) {
    plane.layout.offset += memory->offset;
    return plane;
  }
  if (count > 1 || mappings_.empty() || mappings_.back().memory() != memory) {
    mappings_.emplace_back(buffer_.get(), first, count);
  }
  plane.host = mappings_.back().bytes().data();
  return plane;
}

void BufferPlanes::borrow(const DevicePtr& device, MemoryPath path) {
  for (const Mapping& mapping : mappings_) {
    const StorePtr store = borrow_memory(mapping.memory(), mapping.bytes(), device, path);
    if (!store) continue;
    borrowed_.emplace_back(mapping.memory(), store);
    for (Plane& plane : frame_) {
      if (plane.host == mapping.bytes().data()) plane.store = store;
    }
  }
}

const std::byte* BufferPlanes::host_pixels(size_t plane) {
  const Plane& found = frame_.at(plane);
  if (found.host != nullptr) return found.host + found.layout.offset;
  return store_mappings_.emplace_back(*found.store, HostAccess::read).data() + found.layout.offset;
}

}  // namespace clvideo
