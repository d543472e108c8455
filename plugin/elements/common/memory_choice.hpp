// Which kind of memory an element gives its frames in.
#pragma once

#include <functional>

#include "elements/common/device_link.hpp"

namespace clvideo {

// Fixes all but the memory.
using Fixate = std::function<CapsPtr(CapsPtr candidates)>;

// In that memory, if any of the candidates is.
CapsPtr fixate_in(const MemoryKind& memory, GstCaps* candidates, const Fixate& fixate);

// On the device if downstream of `source` names a memory there, or with `always_uploads`.
CapsPtr fixate_in_best_memory(GstPad* source, DeviceLink& link, const DeviceSettings& settings,
                              bool always_uploads, GstCaps* candidates, const Fixate& fixate);

// Without the external memory that the device cannot share, unless nothing else is left.
CapsPtr without_unshared_memory(CapsPtr possible, const DeviceLink& link);
// For an element that is no Transform.
void answer_caps_query(GstQuery* query, CapsPtr possible, const DeviceLink& link);

}  // namespace clvideo
