#include "elements/caps/caps_features.hpp"

#include <gst/video/video.h>

#include "base/text.hpp"
#include "memory/formats/video_formats.hpp"

namespace clvideo {
namespace {

constexpr const char* kFields = GST_CAPS_FEATURE_FORMAT_INTERLACED;
constexpr const char* kOverlays = GST_CAPS_FEATURE_META_GST_VIDEO_OVERLAY_COMPOSITION;

bool has(const GstCapsFeatures* features, const char* name) {
  return gst_caps_features_is_any(features) == FALSE &&
         gst_caps_features_contains(features, name) != FALSE;
}

void add_in_memory(CapsPtr& caps, const GstStructure* fields, const MemoryKind& memory,
                   bool alternate, bool overlays) {
  const auto add = [&](const char* named_memory) {
    GstCapsFeatures* features = gst_caps_features_new_empty();
    for (const char* name :
         {named_memory, alternate ? kFields : nullptr, overlays ? kOverlays : nullptr}) {
      if (name != nullptr) gst_caps_features_add(features, name);
    }
    caps.reset(gst_caps_merge_structure_full(caps.release(), gst_structure_copy(fields), features));
  };
  // Alternate fields in host memory are spelt with the memory and without.
  if (alternate && !overlays && !memory.is_on_device()) add(nullptr);
  add(memory.feature());
}

StructurePtr any_video(const MemoryKind& memory) {
  std::vector<GstVideoFormat> formats = supported_formats();
  if (memory.is_on_device()) std::erase_if(formats, std::not_fn(is_native));
  const std::vector<std::string_view> names = split(memory.formats(), ' ');
  std::erase_if(formats, [&](GstVideoFormat format) {
    return !memory.formats().empty() &&
           std::ranges::count(names, gst_video_format_to_string(format)) == 0;
  });
  const CapsPtr caps(gst_video_make_raw_caps(formats.data(), formats.size()));
  StructurePtr fields(gst_structure_copy(gst_caps_get_structure(caps.get(), 0)));
  for (const char* side : {"width", "height"}) {
    gst_structure_set(fields.get(), side, GST_TYPE_INT_RANGE, 1, kMaxSide, nullptr);
  }
  return fields;
}

}  // namespace

CapsPtr template_caps(Memories memories) {
  CapsPtr caps(gst_caps_new_empty());
  const auto add = [&](const MemoryKind& memory) {
    const StructurePtr fields =
        any_video(memories == Memories::uploaded ? opencl_memory() : memory);
    for (const auto& [alternate, overlays] :
         {std::pair(false, false), {true, false}, {false, true}}) {
      add_in_memory(caps, fields.get(), memory, alternate, overlays);
    }
  };
  if (memories == Memories::uploaded) add(opencl_memory());
  for (const MemoryKind& memory : memory_kinds()) {
    if (memories == Memories::host && memory.is_on_device()) continue;
    if (!memory.is_external() || memories >= Memories::all) add(memory);
  }
  if (memories == Memories::all_and_others) {
    StructurePtr fields = any_video(system_memory());
    gst_structure_remove_field(fields.get(), "format");
    gst_caps_append_structure_full(caps.get(), fields.release(), gst_caps_features_new_any());
  }
  return caps;
}

CapsPtr caps_without_overlays() {
  return only(template_caps(Memories::all).get(),
              [](auto*, auto* features) { return !has_overlays(features); });
}

GstCaps* caps_in(GstEvent* caps_event) {
  GstCaps* caps = nullptr;
  gst_event_parse_caps(caps_event, &caps);
  return caps;
}

bool is_handled(const GstCapsFeatures* features) {
  const MemoryKind* memory = memory_kind_of(features);
  if (memory == nullptr) return false;
  const auto known = std::ranges::count_if(std::array{memory->feature(), kFields, kOverlays},
                                           [&](const char* name) { return has(features, name); });
  return known >= gst_caps_features_get_size(features);
}

bool has_overlays(const GstCapsFeatures* features) {
  return has(features, kOverlays);
}

CapsPtr in_every_memory(GstCaps* caps, bool keep_others,
                        const std::function<void(GstStructure*)>& widen) {
  CapsPtr result(gst_caps_new_empty());
  for (const MemoryKind& memory : memory_kinds()) {
    const StructurePtr held = memory.is_on_device() ? any_video(memory) : nullptr;
    for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
      const GstCapsFeatures* features = gst_caps_get_features(caps, i);
      if (!is_handled(features) && gst_caps_features_is_any(features) == FALSE) continue;
      StructurePtr fields(gst_structure_copy(gst_caps_get_structure(caps, i)));
      widen(fields.get());
      // A template that takes any memory does not keep a kind to its formats.
      if (held) fields.reset(gst_structure_intersect(fields.get(), held.get()));
      if (!fields) continue;
      add_in_memory(result, fields.get(), memory, has(features, kFields), has(features, kOverlays));
    }
  }
  for (guint i = 0; keep_others && i < gst_caps_get_size(caps); ++i) {
    const GstCapsFeatures* features = gst_caps_get_features(caps, i);
    if (!is_handled(features) || memory_kind_of(features)->is_external())
      gst_caps_append(result.get(), gst_caps_copy_nth(caps, i));
  }
  return result;
}

CapsPtr only(const GstCaps* caps, const CapsTest& test) {
  CapsPtr passing(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (test(gst_caps_get_structure(caps, i), gst_caps_get_features(caps, i)))
      gst_caps_append(passing.get(), gst_caps_copy_nth(caps, i));
  }
  return passing;
}

CapsPtr preferring(CapsPtr caps, const CapsTest& test) {
  CapsPtr passing = only(caps.get(), test);
  return gst_caps_is_empty(passing.get()) != FALSE ? std::move(caps) : std::move(passing);
}

bool names_memory(const GstCaps* caps, const MemoryKind& memory) {
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    if (memory_kind_of(gst_caps_get_features(caps, i)) == &memory) return true;
  }
  return false;
}

}  // namespace clvideo
