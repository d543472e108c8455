// Which kinds of memory the elements take, and which they choose.
#pragma once

#include <gst/gst.h>

#include <functional>

#include "memory/memory_kinds.hpp"

namespace clvideo {

enum class Memories {
  host,
  own,       // the host's and OpenCL's
  uploaded,  // the same, OpenCL's first, in the formats that it holds
  all,       // every one of memory_kinds()
  all_and_others
};

// What an element does with an overlay that travels beside a frame. It passes one on only if
// downstream takes it.
enum class OverlayUse { refused, passed, drawn };

CapsPtr template_caps(Memories memories);
// In all memories.
CapsPtr caps_without_overlays();

GstCaps* caps_in(GstEvent* caps_event);

// One of memory_kinds(), with or without features that have nothing to do with memory.
bool is_handled(const GstCapsFeatures* features);
bool has_overlays(const GstCapsFeatures* features);

// Each structure in every kind of memory, after `widen` has had its say. Memories that
// are not handled stay as they are if `keep_others`.
CapsPtr in_every_memory(GstCaps* caps, bool keep_others,
                        const std::function<void(GstStructure*)>& widen);

using CapsTest = std::function<bool(const GstStructure*, const GstCapsFeatures*)>;
// The structures of `caps` that pass the test.
CapsPtr only(const GstCaps* caps, const CapsTest& test);
// The same or, if none does, all of them.
CapsPtr preferring(CapsPtr caps, const CapsTest& test);

// Whether the caps name it. A peer that takes anything, as filesink does, reads on the host.
bool names_memory(const GstCaps* caps, const MemoryKind& memory);

}  // namespace clvideo
