// Whether a buffer is forwarded, copied or filtered, as a function of plain facts.
#pragma once

namespace clvideo {

// What the caps and the allocation queries have settled.
struct Negotiation {
  bool same_caps = false;
  bool foreign_memory = false;  // of a kind that can only be passed through
  bool separate_views = false;
  bool output_on_device = false;
  bool output_external = false;
  bool crosses_apis = false;    // one side is in external memory, and the other is not
  bool uploads_anyway = false;  // clupload under plain caps
  // Allocation queries have gone straight through, so upstream has met downstream's terms.
  bool transparent = false;
  bool downstream_reads_video_meta = false;
  bool downstream_reads_on_device = false;

  // `has_work`: the settings ask for something beyond what the caps do.
  bool is_passthrough(bool has_work) const { return same_caps && !has_work && !uploads_anyway; }
};

struct FrameFacts {
  bool has_work = false;
  bool has_passes = false;
  bool on_device = false;
  bool default_layout = true;
  // Its crop meta reaches past the caps' size, so a consumer could show pixels that no plan has
  // seen.
  bool cropped_elsewhere = false;
  bool host_wants_frames = false;
};

enum class Route { forward, copy, filter };

struct Routing {
  Route route = Route::forward;
  bool download = false;

  bool operator==(const Routing&) const = default;
};

// Throws for a frame that needs something which cannot be done to it.
Routing route_frame(const Negotiation& link, const FrameFacts& frame);

}  // namespace clvideo
