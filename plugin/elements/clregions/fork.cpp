#include "elements/clregions/fork.hpp"

#include "elements/detections/movers.hpp"
#include "elements/detections/region_metas.hpp"
#include "elements/metas/framing_meta.hpp"

namespace clvideo {
namespace {

constexpr const char* kLostIdentity =
    "An element between the tee and clregions drops metas, and timestamps do not tell the frames "
    "apart. Put that element before the tee.";

// Decoders reorder encoded frames, so the order at their tee means nothing.
bool may_be_raw(GstPad* pad) {
  return gst_pad_has_current_caps(pad) == FALSE || video_on(pad);
}

bool is_interlaced_on(GstPad* pad) {
  const std::optional<GstVideoInfo> video = video_on(pad);
  return video && GST_VIDEO_INFO_IS_INTERLACED(&*video);
}

std::optional<Size> size_on(GstPad* pad) {
  const std::optional<GstVideoInfo> video = video_on(pad);
  return video ? std::optional(Size{video->width, video->height}) : std::nullopt;
}

bool is_appsink(GstPad* pad) {
  const ObjectPtr<GstElement> element(gst_pad_get_parent_element(pad));
  return element && std::string_view(G_OBJECT_TYPE_NAME(element.get())) == "GstAppSink";
}

// Whatever dropped the stamp dropped any framing too, so one that is there began after that.
std::vector<Appearance> views_without_stamp(const Passage& passage, GstBuffer* buffer,
                                            const Rect& visible) {
  if (passage.moving_clscales == 0)
    return {{Affine::from_unit_to(Box::of(visible)), Box::of(visible)}};
  const std::optional<FramingRecord> framing = framing_of(buffer);
  if (passage.moving_clscales > 1 || !framing || passage.fills_borders) return {};
  return {{framing->source_in_frame(), Box::of(framing->picture)}};
}

}  // namespace

Fork::Fork(GstPad* frames, GstPad* side) {
  const Hops before_frames = hops_before(frames);
  const auto is_common = [&](const Hop& hop) {
    return std::ranges::any_of(before_frames, [&](const Hop& other) {
      return other.element == hop.element && other.sink == hop.sink;
    });
  };
  const Hops before_side = hops_before(side, is_common);
  if (const auto common = std::ranges::find_if(before_side, is_common);
      common != before_side.end()) {
    is_shared_ = true;
    if (common->is("GstTee")) part_at(*common, before_frames, before_side);
  } else if (std::ranges::any_of(before_side, [](auto& hop) { return hop.is("GstAppSrc"); }) &&
             find_loop(side, before_frames)) {
    is_shared_ = is_loop_ = true;
    for (const Hop& hop : before_side) to_side_.add(hop);
  }
  // A detector that is shown one field has not seen the other.
  is_blend_ = to_frames_.deinterlaces || to_side_.deinterlaces ||
              (is_interlaced_on(frames) && !is_interlaced_on(side));
}

bool Fork::find_loop(GstPad* side, const Hops& before_frames) {
  const ObjectPtr<GstElement> clregions(gst_pad_get_parent_element(side));
  for (const Hop& tee : before_frames) {
    if (!tee.is("GstTee") || !may_be_raw(tee.sink.get())) continue;
    std::vector<ObjectPtr<GstPad>> sinks = sinks_after(tee.sink.get(), clregions.get());
    std::erase_if(sinks, [](const auto& sink) { return !is_appsink(sink.get()); });
    if (sinks.empty()) continue;
    // Of several, the model's is likely to have the size of its answers.
    const auto alike = std::ranges::find_if(
        sinks, [&](const auto& sink) { return size_on(sink.get()) == size_on(side); });
    part_at(tee, before_frames,
            hops_before(alike != sinks.end() ? alike->get() : sinks.front().get(),
                        [&](const Hop& hop) { return hop.element == tee.element; }));
    return true;
  }
  return false;
}

void Fork::part_at(const Hop& tee, const Hops& before_frames, const Hops& before_side) {
  const auto is_the_tee = [&](const Hop& hop) { return hop.element == tee.element; };
  to_frames_.add_after(before_frames, is_the_tee);
  to_side_.add_after(before_side, is_the_tee);
  has_tee_ = true;
  if (may_be_raw(tee.sink.get())) stamper_ = Stamper::at(tee.sink.get());
}

Provenance Fork::traced(const Passage& passage, GstBuffer* buffer, const Branch& branch,
                        const Moment& own) const {
  if (!has_tee_) return {own};
  Provenance found{own, {}, passage.doubt, is_blend_};
  if (stamper_) {
    for (const Stamp& stamp : stamps_on(buffer)) {
      if (stamp.moment.counter != stamper_->counter()) continue;
      found.moment = stamp.moment;
      found.views = stamp.scaled_to(branch.size()).views;
      return found;
    }
    const std::optional<Time> time = branch.running_times(buffer).begin;
    const auto match = time && !passage.changes_speed ? stamper_->match(*time) : std::nullopt;
    // deinterlace can end a stream with a stale picture, under a time that it has used before.
    if (!match || branch.went_back()) return {.doubt = kLostIdentity};
    found.moment = match->moment;
    found.moment->tolerance = own.tolerance;
    found.run_began = match->run_began;
    // An application's copy of the framing leads back past the tee, as the frames' own does.
    if (is_loop_ && &passage == &to_side_ && framing_of(buffer)) return found;
  }
  found.views = views_without_stamp(passage, buffer, branch.visible_area(buffer));
  if (found.views.empty() && !found.doubt) found.doubt = kLostFraming;
  return found;
}

std::optional<Moment> Fork::moment_at(Time running_time, const Branch& branch) const {
  if (!stamper_) return branch.moment_at(running_time);
  const auto match = to_side_.changes_speed ? std::nullopt : stamper_->match(running_time);
  return match ? std::optional(match->moment) : std::nullopt;
}

}  // namespace clvideo
