#include "elements/transform/routing.hpp"

#include "base/error.hpp"

namespace clvideo {
namespace {

Route route_of(const Negotiation& link, const FrameFacts& frame) {
  if (frame.has_passes) return Route::filter;
  if (link.crosses_apis) return Route::copy;
  const bool must_upload =
      !frame.on_device &&
      (link.uploads_anyway || (!link.same_caps && link.output_on_device && !link.output_external));
  const bool must_tidy = !link.transparent && !link.downstream_reads_video_meta &&
                         !link.output_on_device && !frame.default_layout;
  const bool must_crop = frame.has_work && frame.cropped_elsewhere;
  // Forwarded, a CUDA frame could be refilled with a later picture while its consumer reads it.
  const bool must_own = frame.has_work && link.output_external;
  return must_own || must_upload || must_tidy || must_crop ? Route::copy : Route::forward;
}

}  // namespace

Routing route_frame(const Negotiation& link, const FrameFacts& frame) {
  if (link.foreign_memory) {
    if (link.is_passthrough(frame.has_work)) return {};
    throw Error(Failure::unsupported,
                "Frames in this kind of memory can only be passed through. "
                "Download them to system memory first.");
  }
  const Route route = route_of(link, frame);
  if (link.separate_views && (route != Route::forward || frame.has_work)) {
    throw Error(Failure::unsupported,
                "multiview-mode=separated puts several pictures in a buffer, and only one would be "
                "filtered. Pack the views side by side, or split them into streams of their own.");
  }
  const bool stays = link.output_on_device || link.downstream_reads_on_device;
  const bool is_ours_to_fetch = route != Route::forward || !link.transparent;
  return {route, is_ours_to_fetch && (!stays || frame.host_wants_frames)};
}

}  // namespace clvideo
