#include "elements/common/memory_choice.hpp"

#include "elements/caps/caps_features.hpp"

namespace clvideo {

CapsPtr fixate_in(const MemoryKind& memory, GstCaps* candidates, const Fixate& fixate) {
  const auto is_in = [](const MemoryKind& kind) {
    return [&](auto*, auto* features) { return memory_kind_of(features) == &kind; };
  };
  CapsPtr chosen = preferring(CapsPtr(gst_caps_ref(candidates)), is_in(memory));
  return fixate(preferring(std::move(chosen), is_in(opencl_memory())));
}

CapsPtr fixate_in_best_memory(GstPad* source, DeviceLink& link, const DeviceSettings& settings,
                              bool always_uploads, GstCaps* candidates, const Fixate& fixate) {
  const auto format = [](const CapsPtr& fixed) {
    return std::string(gst_structure_get_string(gst_caps_get_structure(fixed.get(), 0), "format"));
  };
  const CapsPtr peer(gst_pad_peer_query_caps(source, nullptr));
  for (const MemoryKind& memory : memory_kinds()) {
    const bool named = names_memory(peer.get(), memory);
    const bool is_wanted = memory.is_external()
                               ? named && link.shares_with_neighbours(settings)
                               : memory.is_on_device() && (named || always_uploads);
    if (!is_wanted) continue;
    // Device memory takes fewer formats, and is not worth a conversion.
    const std::string host_format = format(fixate_in(system_memory(), candidates, fixate));
    CapsPtr on_device = fixate_in(memory, candidates, fixate);
    if (format(on_device) == host_format) return on_device;
  }
  return fixate_in(system_memory(), candidates, fixate);
}

// NVIDIA's decoders take CUDA memory if it is there at all, so last place is not enough.
CapsPtr without_unshared_memory(CapsPtr possible, const DeviceLink& link) {
  if (link.may_import()) return possible;
  return preferring(std::move(possible), [](auto*, const GstCapsFeatures* features) {
    const MemoryKind* memory = memory_kind_of(features);
    return memory == nullptr || !memory->is_external();
  });
}

void answer_caps_query(GstQuery* query, CapsPtr possible, const DeviceLink& link) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  // Linking asks with no filter, and has to hear of everything.
  if (filter != nullptr)
    possible = without_unshared_memory(
        CapsPtr(gst_caps_intersect_full(filter, possible.get(), GST_CAPS_INTERSECT_FIRST)), link);
  gst_query_set_caps_result(query, possible.get());
}

}  // namespace clvideo
