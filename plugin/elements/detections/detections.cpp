#include "elements/detections/detections.hpp"

#include "elements/detections/analytics.hpp"
#include "elements/detections/stamp.hpp"

namespace clvideo {
namespace {

using Roi = GstVideoRegionOfInterestMeta;

// Detectors store a box that starts left of or above the frame as a wrapped negative number.
Box box_of(const Roi& roi) {
  return {1.0 * static_cast<int32_t>(roi.x), 1.0 * static_cast<int32_t>(roi.y), 1.0 * roi.w,
          1.0 * roi.h};
}

float confidence_of(const Roi& roi) {
  for (const GList* param = roi.params; param != nullptr; param = param->next) {
    const GValue* stated = gst_structure_get_value(GST_STRUCTURE(param->data), "confidence");
    if (G_VALUE_HOLDS_DOUBLE(stated))
      return Detection::stated_confidence(g_value_get_double(stated));
    if (G_VALUE_HOLDS_FLOAT(stated)) return Detection::stated_confidence(g_value_get_float(stated));
  }
  return 1;
}

// Calls `use` with each ROI meta and the detection that it stands for, and with null for one that
// has lost its ROI meta.
template <typename Use>
void for_each_box(GstBuffer* buffer, const Use& use) {
  const ExtraRegions* extra = extra_regions_of(buffer);
  std::multimap<ExtraRegions::RoiKey, Detection> behind;
  if (extra != nullptr) behind = extra->behind_rois;
  gpointer position = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &position, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const Roi& roi = *reinterpret_cast<Roi*>(meta);
    Detection detection{{box_of(roi)}, roi.roi_type, confidence_of(roi)};
    detection.id = roi.id;
    if (!behind.empty()) {
      if (auto found =
              behind.extract(ExtraRegions::key(roi.roi_type, detection.shape.box.pixels()))) {
        detection.shape = std::move(found.mapped().shape);
        // GStreamer's own scaling drops the params.
        if (roi.params == nullptr) detection.confidence = found.mapped().confidence;
      }
    }
    use(&roi, std::move(detection));
  }
  if (extra == nullptr || !extra->mark) return;
  for (auto& [key, detection] : behind) use(nullptr, std::move(detection));
}

// Null if nothing of the box shows.
Roi* add_roi(GstBuffer* buffer, Detection detection, const Rect& picture, ExtraRegions& extra) {
  Shape& shape = detection.shape;
  const Rect area = shape.showing().pixels().within(picture);
  if (area.empty()) return nullptr;
  const bool is_cut = area != Shape{.box = shape.box, .sweep = shape.sweep}.showing().pixels();
  if (is_cut) shape.limit_to(Box::of(picture));
  const bool is_plain = !is_cut && !shape.mask && !shape.needs_corners && shape.sweep == Point{};
  if (is_plain) shape.box = Box::of(area);
  const GQuark type = detection.type;
  if (!is_plain || extra.mark)
    extra.behind_rois.emplace(ExtraRegions::key(type, area), std::move(detection));
  return gst_buffer_add_video_region_of_interest_meta_id(buffer, type, area.x.begin, area.y.begin,
                                                         area.x.size(), area.y.size());
}

// Nobody knows where a bad mask's object is, so no crop is sure to remove it.
void add_other(Detection detection, const Rect& picture, ExtraRegions& extra) {
  Shape& shape = detection.shape;
  if (!detection.has_bad_mask && shape.showing().pixels().within(picture).empty()) return;
  if (!picture.contains(shape.showing().pixels())) shape.limit_to(Box::of(picture));
  extra.others.push_back(std::move(detection));
}

Detection moved(Detection detection, const Affine& map) {
  detection.shape = detection.shape.mapped(map);
  return detection;
}

void add_copies_in_borders(GstBuffer* from, const Move& backdrop, const Rect& picture,
                           ExtraRegions& extra) {
  for (const Detection& original : findings_in(from).detections) {
    if (original.has_bad_mask) continue;
    for (const Rect& border : backdrop.picture.around(picture)) {
      Detection copy = moved(original, backdrop.map);
      copy.is_copy = true;
      copy.shape.limit_to(Box::of(border));
      add_other(std::move(copy), border, extra);
    }
  }
}

}  // namespace

Findings findings_in(GstBuffer* buffer,
                     [[maybe_unused]] const std::function<bool(GQuark)>& is_wanted) {
  Findings findings{.doubt = unknown_mark_of(buffer)};
  Detections& all = findings.detections;
  all.reserve(gst_buffer_get_n_meta(buffer, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE));
  for_each_box(buffer, [&](const Roi* /*roi*/, Detection each) { all.push_back(std::move(each)); });
#ifdef CLVIDEO_HAS_ANALYTICS
  read_analytics(buffer, all);
#else
  // A detector may give its results in both forms. pipewiresrc marks the pointer with a box.
  const bool has_boxes_too = std::ranges::any_of(all, [&](const Detection& each) {
    return !each.shape.box.empty() && each.type != g_quark_from_static_string("cursor") &&
           (!is_wanted || is_wanted(each.type));
  });
  gpointer position = nullptr;
  for (GstMeta* meta = nullptr;
       !has_boxes_too && (meta = gst_buffer_iterate_meta(buffer, &position)) != nullptr;) {
    if (!is_analytics_meta(meta)) continue;
    findings.doubt =
        "It has GstAnalytics detections, which this build cannot read. Build clvideo with "
        "-Danalytics=enabled, or give it ROI metas.";
  }
#endif
  if (const ExtraRegions* extra = extra_regions_of(buffer))
    all.insert(all.end(), extra->others.begin(), extra->others.end());
  return findings;
}

void add_detections(GstBuffer* buffer, std::span<const Detection> detections, const Rect& picture,
                    std::optional<Mark> mark) {
  ExtraRegions extra{.mark = mark};
  for (const Detection& each : detections) {
    if (each.shape.is_only_mask || each.has_bad_mask || each.is_copy) {
      add_other(each, picture, extra);
    } else if (Roi* roi = add_roi(buffer, each, picture, extra);
               roi != nullptr && each.confidence != 1) {
      gst_video_region_of_interest_meta_add_param(
          roi, gst_structure_new("detection", "confidence", G_TYPE_DOUBLE, double{each.confidence},
                                 nullptr));
    }
  }
  add_extra_regions(buffer, std::move(extra));
}

Move Move::of(const Framing& framing, Size input, Size output) {
  return {framing.to_input().inverse(), framing.placement.within(Rect::of(output)), input, output};
}

void move_stamps(GstBuffer* from, GstBuffer* to, const Move& move,
                 const std::optional<Move>& backdrop) {
  for (const Stamp& stamp : stamps_on(from)) {
    Stamp made{stamp.moment, move.output};
    const auto add = [&](const Appearance& view, const Affine& map, const Rect& area) {
      Appearance placed = view.mapped(map);
      placed.limit = placed.limit.within(Box::of(area));
      if (made.views.empty() || !placed.limit.empty()) made.views.push_back(placed);
    };
    for (const Appearance& view : stamp.scaled_to(move.input).views) {
      add(view, move.map, move.picture);
      if (!backdrop) continue;
      for (const Rect& border : backdrop->picture.around(move.picture))
        add(view, backdrop->map, border);
    }
    for (const Stamp& other : stamps_on(to)) {
      if (other.moment.counter != stamp.moment.counter) continue;
      if (other.moment.run != stamp.moment.run || other.moment.time != stamp.moment.time) {
        mark_unknown(to,
                     "It mixes two different frames of the detector's tee. Put clregions in front "
                     "of each input of clcompositor.");
      }
      made.views.insert(made.views.begin(), other.views.begin(), other.views.end());
    }
    add_stamp(to, std::move(made));
  }
}

// GStreamer's own transform knows nothing of borders, and drops the params.
void move_detections(GstBuffer* from, GstBuffer* to, const Move& move,
                     const std::optional<Move>& backdrop) {
  const ExtraRegions* earlier = extra_regions_of(from);
  ExtraRegions extra{.mark = move.mark};
  if (!move.mark && earlier != nullptr && earlier->mark) {
    extra.mark = earlier->mark;
    extra.mark->frame = extra.mark->frame == move.input ? move.output : Size{};
  }
  for_each_box(from, [&](const Roi* roi, Detection each) {
    if (roi == nullptr) return add_other(moved(std::move(each), move.map), move.picture, extra);
    Roi* made = add_roi(to, moved(std::move(each), move.map), move.picture, extra);
    if (made == nullptr) return;
    made->id = roi->id;
    made->parent_id = roi->parent_id;
    for (const GList* param = roi->params; param != nullptr; param = param->next)
      gst_video_region_of_interest_meta_add_param(made,
                                                  gst_structure_copy(GST_STRUCTURE(param->data)));
  });
  if (earlier != nullptr) {
    for (const Detection& each : earlier->others)
      add_other(moved(each, move.map), move.picture, extra);
  }
  if (backdrop && backdrop->picture != move.picture)
    add_copies_in_borders(from, *backdrop, move.picture, extra);
  add_extra_regions(to, std::move(extra));
  move_stamps(from, to, move, backdrop);
}

void merge_detections(GstBuffer* from, GstBuffer* to, const Move& move) {
  move_detections(from, to, move, std::nullopt);
  if (const std::optional<Doubt> doubt = findings_in(from).doubt) mark_unknown(to, *doubt);
#ifdef CLVIDEO_HAS_ANALYTICS
  Detections found;
  read_analytics(from, found);
  for (Detection& each : found) each = moved(std::move(each), move.map);
  add_detections(to, found, move.picture, move.mark);
#endif
}

// By name, because a build without the library has to know it too.
bool is_analytics_meta(const GstMeta* meta) {
  return std::string_view(g_type_name(meta->info->api)) == "GstAnalyticsRelationMetaAPI";
}

}  // namespace clvideo
