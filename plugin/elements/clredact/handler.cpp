#include "elements/clredact/handler.hpp"

#include "elements/detections/mask_frames.hpp"
#include "elements/metas/metas.hpp"
#include "memory/formats/video_formats.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

guint detect_signal = 0;
Handler& (*find_handler)(GstElement*) = nullptr;

// Every handler must have seen the picture.
gboolean all_are_true(GSignalInvocationHint* /*hint*/, GValue* result, const GValue* latest,
                      gpointer /*data*/) {
  g_value_copy(latest, result);
  return g_value_get_boolean(latest);
}

Detection box_detection(const char* type, const Box& box, double confidence) {
  const auto is_sane = [](double number) { return std::abs(number) <= 1e9; };
  if (!std::ranges::all_of(std::array{box.x, box.y, box.width, box.height}, is_sane) ||
      box.width < 0 || box.height < 0) {
    throw Error(Failure::settings,
                "add-box was given a negative size, or something that is no number. Give x, y, "
                "width and height in the sample's pixels.");
  }
  if (box.right() <= 1.5 && box.bottom() <= 1.5 && box.x > -0.5 && box.y > -0.5 && !box.empty()) {
    throw Error(Failure::settings,
                "add-box was given what look like fractions of the picture. Multiply them by the "
                "sample's width and height.");
  }
  return {{box}, g_quark_from_string(type), Detection::stated_confidence(confidence)};
}

// It has no area yet.
Detection mask_detection(const char* type, GBytes* cells, Size size) {
  gsize length = 0;
  const auto* first =
      static_cast<const uint8_t*>(cells != nullptr ? g_bytes_get_data(cells, &length) : nullptr);
  const int64_t count = Rect::of(size).area();
  if (count == 0 || count > kMaxMaskCells || static_cast<gsize>(count) != length) {
    throw Error(Failure::settings,
                "add-mask was not given width times height bytes, or more than 8192x8192. Give "
                "one byte for each cell, in rows with no padding.");
  }
  return {Shape::of(PlacedMask{std::make_shared<Mask>(size, std::vector(first, first + length))}),
          g_quark_from_string(type)};
}

}  // namespace

void Handler::add_signals(GType type, Handler& (*find)(GstElement*)) {
  find_handler = find;
  detect_signal = g_signal_new("detect", type, G_SIGNAL_RUN_LAST, 0, all_are_true, nullptr, nullptr,
                               G_TYPE_BOOLEAN, 1, GST_TYPE_SAMPLE);
  const auto action = static_cast<GSignalFlags>(G_SIGNAL_RUN_LAST | G_SIGNAL_ACTION);
  const auto on_box = +[](GstElement* element, const gchar* name, gdouble x, gdouble y,
                          gdouble width, gdouble height, gdouble confidence) {
    find_handler(element).add([&] {
      return box_detection(name, {x, y, width, height}, confidence);
    });
  };
  g_signal_new_class_handler("add-box", type, action, G_CALLBACK(on_box), nullptr, nullptr, nullptr,
                             G_TYPE_NONE, 6, G_TYPE_STRING, G_TYPE_DOUBLE, G_TYPE_DOUBLE,
                             G_TYPE_DOUBLE, G_TYPE_DOUBLE, G_TYPE_DOUBLE);
  const auto on_mask =
      +[](GstElement* element, const gchar* name, GBytes* cells, gint width, gint height) {
        find_handler(element).add([&] { return mask_detection(name, cells, {width, height}); });
      };
  g_signal_new_class_handler("add-mask", type, action, G_CALLBACK(on_mask), nullptr, nullptr,
                             nullptr, G_TYPE_NONE, 4, G_TYPE_STRING, G_TYPE_BYTES, G_TYPE_INT,
                             G_TYPE_INT);
}

bool Handler::is_connected() const {
  return g_signal_has_handler_pending(element_, detect_signal, 0, TRUE) != FALSE;
}

void Handler::add(const std::function<Detection()>& make) noexcept {
  std::unique_lock lock(mutex_);
  if (!findings_) {
    lock.unlock();
    GST_ELEMENT_WARNING(element_, RESOURCE, SETTINGS,
                        ("A box or mask was added to no frame. Emit add-box and add-mask before "
                         "the detect handler returns."),
                        (nullptr));
    return;
  }
  try {
    findings_->detections.push_back(make());
  } catch (...) {
    findings_->doubt = current_error().what();
  }
}

BufferPtr Handler::detect_in(BufferPtr picture, GstPad* pad) {
  const CapsPtr caps(gst_pad_get_current_caps(pad));
  const MiniObjectPtr<GstEvent> start(gst_pad_get_sticky_event(pad, GST_EVENT_SEGMENT, 0));
  const GstSegment* segment = nullptr;
  if (start) gst_event_parse_segment(start.get(), &segment);
  if (!caps) return picture;
  MiniObjectPtr<GstSample> sample(gst_sample_new(picture.get(), caps.get(), segment, nullptr));

  std::unique_lock lock(mutex_);
  findings_.emplace();
  lock.unlock();
  gboolean has_looked = FALSE;
  g_signal_emit(element_, detect_signal, 0, sample.get(), &has_looked);
  sample.reset();
  lock.lock();
  Findings found = *std::exchange(findings_, std::nullopt);
  lock.unlock();

  if (has_looked == FALSE && !found.doubt)
    found.doubt = "The detect handler did not return TRUE for it. Look for an exception there.";
  const Rect all = Rect::of(size_in(caps.get()));
  for (Detection& each : found.detections) {
    if (each.shape.is_only_mask) each.shape.box = each.shape.mask.area = Box::of(all);
    if (each.shape.box.x > all.x.end || each.shape.box.y > all.y.end) {
      found.doubt =
          "add-box was given a box that lies beyond the picture. Give it in the sample's pixels, "
          "not the frame's.";
    }
  }
  std::erase_if(found.detections, [](const Detection& each) {
    return each.shape.mask && each.shape.mask.mask->used().empty();
  });
  picture = with_writable_metas(std::move(picture));
  add_detections(picture.get(), found.detections, all);
  if (found.doubt) mark_unknown(picture.get(), *found.doubt);
  return picture;
}

}  // namespace clvideo
