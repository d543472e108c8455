// Allocation queries, for any kind of element.
#pragma once

#include "elements/caps/caps_features.hpp"
#include "engine/engine.hpp"

namespace clvideo {

struct DownstreamAllocation {
  bool reads_video_meta = false;
  bool reads_on_device = false;
  unsigned held_buffers = 0;
};

// Reads downstream's answer and removes its pools, which a base class would otherwise start. If
// `output` is not null and is in external memory, it keeps the first pool.
DownstreamAllocation decide_allocation(GstQuery* answer, Stream* output);

struct TakenMetas {
  bool crop = false;
  OverlayUse overlay = OverlayUse::refused;
};

// Answers upstream's `query`, given `downstream`'s answer to our own if there is one. Returns false
// for caps that the elements do not handle. `engine` is called only for those that they do.
bool propose_allocation(GstQuery* query, GstQuery* downstream, const TakenMetas& takes,
                        const std::function<std::shared_ptr<Engine>()>& engine);

// For an element that holds upstream's own buffers, or passes them on to one that does. A pool that
// cannot grow by so many is withdrawn.
void ask_for_more_buffers(GstQuery* query, unsigned count, unsigned frame_bytes = 0);

}  // namespace clvideo
