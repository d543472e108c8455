#include "engine/imported_frame.hpp"

#include "memory/formats/buffer_layout.hpp"

namespace clvideo {

ImportedFrame::ImportedFrame(GstBuffer* buffer, const GstVideoInfo& info,
                             std::span<const PlaneShape> shapes, Importer& importer,
                             HostAccess access)
    : buffer_(gst_buffer_ref(buffer)) {
  MiniObjectPtr<GstMemory> memory;
  ImportedMemory imported;
  std::vector<PlanePlace> places = locate_planes(buffer, info, shapes);
  const bool needs_staging = !std::ranges::all_of(places, suits_kernels, &PlanePlace::layout);
  for (PlanePlace& place : places) {
    if (MiniObjectPtr<GstMemory> next = memory_at(buffer, place); next != memory) {
      memory = std::move(next);
      imported = import_memory(memory.get(), importer, access);
      if (imported.is_external && needs_staging)
        imported =
            system_memory().acquire(memory.get(), importer, access).value_or(ImportedMemory{});
      is_external_ = is_external_ && imported.is_external;
      if (imported.release) releases_.push_back(imported.release);
      if (imported.loan) loans_.push_back(imported.loan);
    }
    place.layout.offset += imported.offset;
    planes_.push_back({place.layout, imported.store, imported.host});
  }
}

void ImportedFrame::release() const {
  for (const auto& release_one : releases_) release_one();
}

bool ImportedFrame::is_from_endless_pool() const {
  if (buffer_->pool == nullptr) return false;
  guint most = 0;
  const StructurePtr config(gst_buffer_pool_get_config(buffer_->pool));
  gst_buffer_pool_config_get_params(config.get(), nullptr, nullptr, nullptr, &most);
  return most == 0;
}

}  // namespace clvideo
