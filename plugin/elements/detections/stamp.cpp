#include "elements/detections/stamp.hpp"

#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

struct StampMeta {
  GstMeta meta;
  Stamp* stamp;
};

Stamp*& stamp_in(GstMeta* meta) {
  return reinterpret_cast<StampMeta*>(meta)->stamp;
}

// It has no tags, so that stock elements keep it whatever they do.
const GstMetaInfo* stamp_info() {
  static const GstMetaInfo* const info = [] {
    std::array<const gchar*, 1> no_tags{};
    return gst_meta_register(
        gst_meta_api_type_register("GstClvideoStampMetaAPI", no_tags.data()), "GstClvideoStampMeta",
        sizeof(StampMeta),
        [](GstMeta* meta, gpointer stamp, GstBuffer*) -> gboolean {
          stamp_in(meta) = static_cast<Stamp*>(stamp);
          return TRUE;
        },
        [](GstMeta* meta, GstBuffer*) { delete stamp_in(meta); },
        [](GstBuffer* to, GstMeta* meta, GstBuffer*, GQuark, gpointer) {
          return guard<gboolean>(nullptr, FALSE, [&] {
            add_stamp(to, *stamp_in(meta));
            return TRUE;
          });
        });
  }();
  return info;
}

}  // namespace

Stamp Stamp::scaled_to(Size size) const {
  Stamp scaled{moment, size};
  const Affine change{.xx = 1.0 * size.width / frame.width, .yy = 1.0 * size.height / frame.height};
  for (const Appearance& view : views) scaled.views.push_back(view.mapped(change));
  return scaled;
}

void register_stamp_meta() {
  stamp_info();
}

bool is_stamp_meta(const GstMeta* meta) {
  return meta->info == stamp_info();
}

void add_stamp(GstBuffer* buffer, Stamp stamp) {
  // An application may send the same buffer round again.
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(buffer, &position, stamp_info()->api)) {
    if (stamp_in(meta)->moment.counter != stamp.moment.counter) continue;
    *stamp_in(meta) = std::move(stamp);
    return;
  }
  gst_buffer_add_meta(buffer, stamp_info(), new Stamp(std::move(stamp)));
}

std::vector<Stamp> stamps_on(GstBuffer* buffer) {
  std::vector<Stamp> stamps;
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(buffer, &position, stamp_info()->api))
    stamps.push_back(*stamp_in(meta));
  return stamps;
}

}  // namespace clvideo
