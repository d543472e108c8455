#include "elements/clregions/reading.hpp"

#include "elements/detections/mask_frames.hpp"
#include "elements/metas/framing_meta.hpp"

namespace clvideo {
namespace {

bool shows_all_upright(const FramingRecord& framing) {
  return Orientation::of(framing.to_source) == Orientation{} &&
         framing.picture.grown(1).contains(framing.source_in_frame()(Box{0, 0, 1, 1}).pixels());
}

// With no tee between them, only the framing metas and the sizes tell how two pictures lie.
std::optional<Affine> placement_of(const Basis& basis, const std::optional<FramingRecord>& framing,
                                   const Rect& visible) {
  // With no framing, only the source's size and a shape unlike the frame's show it to be the
  // source.
  const double stretch =
      1.0 * basis.source.width * visible.y.size() / basis.source.height / visible.x.size();
  if (framing && framing->source == basis.source &&
      (basis.has_framing || std::abs(stretch - 1) > 0.02))
    return framing->source_in_frame();
  // The frames may have been turned or cropped as the side buffers were, or not.
  if (basis.source != visible.size() && !basis.is_all_of_source) return std::nullopt;
  return Affine::from_unit_to(Box::of(visible));
}

}  // namespace

std::optional<Detection> SideReader::mask_in(GstBuffer* buffer, Size size, GQuark type) {
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  const MaskLayout layout = meta != nullptr
                                ? MaskLayout::of(*meta)
                                : MaskLayout{GST_VIDEO_FORMAT_GRAY8, size, 0,
                                             static_cast<int>(GST_ROUND_UP_4(int64_t{size.width}))};
  auto cells = layout.format == GST_VIDEO_FORMAT_GRAY8 ? mask_bytes(buffer, layout) : std::nullopt;
  if (!cells) return Detection{.shape = {.is_only_mask = true}, .type = type, .has_bad_mask = true};
  // The same mask again keeps its plan, and is not sent to the device again.
  if (!last_mask_ || last_mask_->size() != layout.size ||
      !std::ranges::equal(last_mask_->cells(), *cells))
    last_mask_ = std::make_shared<Mask>(layout.size, std::move(*cells));
  if (last_mask_->used().empty()) return std::nullopt;
  return Detection{Shape::of(PlacedMask{last_mask_, Box::of(Rect::of(layout.size))}), type};
}

Findings SideReader::findings_in(GstBuffer* buffer, const Branch& branch,
                                 std::optional<GQuark> mask_type) {
  if (!mask_type) return clvideo::findings_in(buffer);
  Findings findings{.doubt = unknown_mark_of(buffer)};
  if (std::optional<Detection> mask = mask_in(buffer, branch.size(), *mask_type))
    findings.detections.push_back(std::move(*mask));
  return findings;
}

Result result_of(Findings findings, std::span<const Appearance> views, GstBuffer* buffer,
                 const Rect& visible) {
  if (visible.empty())
    return {.doubt = "A side buffer has no size. Give its branch caps with a width and a height."};
  Basis basis{.is_shared = !views.empty()};
  Affine in_buffer = basis.is_shared ? views.front().map : Affine::from_unit_to(Box::of(visible));
  if (!basis.is_shared) {
    basis.source = visible.size();
    if (const std::optional<FramingRecord> framing = framing_of(buffer)) {
      basis = {false, framing->source, true, shows_all_upright(*framing)};
      in_buffer = framing->source_in_frame();
    }
  }
  basis.is_turned = Orientation::of(in_buffer) != Orientation{};
  // The side buffer's borders and edges are not the frame's.
  std::erase_if(findings.detections, [](const Detection& each) { return each.is_copy; });
  const Affine to_unit = in_buffer.inverse();
  for (Detection& each : findings.detections) {
    each.shape.limit.reset();
    each.shape = each.shape.mapped(to_unit);
  }
  return {.detections = std::move(findings.detections),
          .basis = basis,
          .doubt = std::move(findings.doubt)};
}

Findings placed_on(GstBuffer* frame, const Rect& visible, std::span<const Appearance> views,
                   const Result& result) {
  if (result.doubt) return {.doubt = result.doubt};
  std::optional<Affine> map;
  if (!result.basis.is_shared) {
    map = placement_of(result.basis, framing_of(frame), visible);
  } else if (!views.empty()) {
    map = views.front().map;
  }
  if (!map) return {.doubt = kLostFraming};
  Findings placed{result.detections};
  for (Detection& each : placed.detections) each.shape = each.shape.mapped(*map);
  for (size_t border = 1; result.basis.is_shared && border < views.size(); ++border) {
    for (Detection copy : result.detections) {
      if (copy.has_bad_mask) continue;
      copy.shape = copy.shape.mapped(views[border].map);
      copy.shape.limit_to(views[border].limit);
      copy.is_copy = true;
      placed.detections.push_back(std::move(copy));
    }
  }
  return placed;
}

}  // namespace clvideo
