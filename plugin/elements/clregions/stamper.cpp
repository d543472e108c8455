#include "elements/clregions/stamper.hpp"

#include "elements/detections/stamp.hpp"
#include "elements/metas/metas.hpp"
#include "elements/transform/held_events.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {
namespace {

constexpr size_t kMostStretches = 64;

// Some sources send a segment again, to tell of a new end.
bool continues(const GstSegment& old, GstEvent* event) {
  const GstSegment* fresh = nullptr;
  gst_event_parse_segment(event, &fresh);
  return fresh->start == old.start && fresh->base == old.base && fresh->time == old.time &&
         fresh->rate == old.rate;
}

bool has_stream(GstPad* pad) {
  return MiniObjectPtr<GstEvent>(gst_pad_get_sticky_event(pad, GST_EVENT_STREAM_START, 0)) !=
         nullptr;
}

}  // namespace

std::shared_ptr<Stamper> Stamper::at(GstPad* sink_of_tee) {
  using Shared = std::shared_ptr<Stamper>;
  static const GQuark key = g_quark_from_static_string("clvideo-stamper");
  static std::mutex finding;
  const std::lock_guard only_one(finding);
  if (gpointer known = g_object_get_qdata(G_OBJECT(sink_of_tee), key))
    return *static_cast<Shared*>(known);
  auto stamper = std::make_shared<Stamper>();
  g_object_set_qdata_full(G_OBJECT(sink_of_tee), key, new Shared(stamper),
                          [](gpointer old) { delete static_cast<Shared*>(old); });
  const auto on_data = [](GstPad* pad, GstPadProbeInfo* probe, gpointer data) {
    auto& self = *static_cast<Stamper*>(data);
    const std::lock_guard lock(self.mutex_);
    if ((probe->type & GST_PAD_PROBE_TYPE_BUFFER) == 0) {
      self.on_event(pad, GST_PAD_PROBE_INFO_EVENT(probe));
      return GST_PAD_PROBE_OK;
    }
    // The stream may have begun before the probe was there.
    if (self.starts_run_) self.catch_up(pad);
    if (!self.branch_.is_raw_video() || is_empty_gap(GST_PAD_PROBE_INFO_BUFFER(probe)))
      return GST_PAD_PROBE_OK;
    return guard(nullptr, GST_PAD_PROBE_DROP, [&] {
      probe->data =
          self.stamped(BufferPtr(GST_BUFFER(std::exchange(probe->data, nullptr)))).release();
      return GST_PAD_PROBE_OK;
    });
  };
  gst_pad_add_probe(
      sink_of_tee,
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_BUFFER | GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM |
                                   GST_PAD_PROBE_TYPE_EVENT_FLUSH),
      on_data, stamper.get(), nullptr);
  return stamper;
}

void Stamper::catch_up(GstPad* pad) {
  for (const GstEventType type : {GST_EVENT_CAPS, GST_EVENT_SEGMENT}) {
    if (const MiniObjectPtr<GstEvent> event{gst_pad_get_sticky_event(pad, type, 0)})
      branch_.on_event(event.get());
  }
}

void Stamper::on_event(GstPad* pad, GstEvent* event) {
  const GstEventType type = GST_EVENT_TYPE(event);
  if (type == GST_EVENT_FLUSH_STOP || type == GST_EVENT_STREAM_START ||
      (type == GST_EVENT_SEGMENT && !continues(branch_.segment(), event)))
    starts_run_ = true;
  // A pad that was stopped has no stream.
  if (type == GST_EVENT_FLUSH_STOP || (type == GST_EVENT_STREAM_START && !has_stream(pad))) {
    stretches_.clear();
    ambiguous_until_ = Time::min();
  }
  if (is_flagged(event, GST_EVENT_TYPE_SERIALIZED)) branch_.on_event(event);
}

BufferPtr Stamper::stamped(BufferPtr frame) {
  const Box picture = Box::of(branch_.visible_area(frame.get()));
  if (picture.empty()) return frame;
  frame = with_writable_metas(std::move(frame));
  add_stamp(frame.get(),
            {next_moment(frame.get()), branch_.size(), {{Affine::from_unit_to(picture), picture}}});
  return frame;
}

// The order of frames is known here, so a time that goes back breaks nothing.
Moment Stamper::next_moment(GstBuffer* frame) {
  const auto [begin, end] = branch_.running_times(frame);
  const std::optional<Time> duration = branch_.frame_duration();
  const bool advances = begin && last_stated_ && *begin > *last_stated_;
  if (std::exchange(starts_run_, false)) {
    last_ = {.counter = counter_, .run = last_.run + 1, .time = begin.value_or(Time{})};
    run_began_ = last_.time;
  } else {
    last_.is_counted = !advances && !duration && (!begin || begin == last_stated_);
    last_.time += advances           ? std::min<Time>(*begin - *last_stated_, std::chrono::hours(1))
                  : last_.is_counted ? Time(1)
                                     : duration.value_or(kUsualFrameDuration);
  }
  const std::optional<Time> before = std::exchange(last_stated_, begin);
  if (!begin) return last_;
  note(*begin, end.value_or(*begin + duration.value_or(Time(1))));
  // A deinterlacer times its fields by the caps' rate, and would put them among other frames.
  if (duration &&
      ((end && *end - *begin < *duration / 4) || (advances && *begin - *before < *duration / 4)))
    ambiguous_until_ = std::max(ambiguous_until_, *begin + *duration);
  return last_;
}

void Stamper::note(Time begin, Time end) {
  const Time offset = last_.time - begin;
  if (stretches_.empty() || stretches_.back().run != last_.run ||
      stretches_.back().offset != offset)
    stretches_.push_back({last_.run, run_began_, offset, begin});
  stretches_.back().end = std::max(end, begin + Time(1));
  if (stretches_.size() <= kMostStretches) return;
  ambiguous_until_ = std::max(ambiguous_until_, stretches_.front().end);
  stretches_.pop_front();
}

std::optional<Stamper::Match> Stamper::match(Time running_time) const {
  const std::lock_guard lock(mutex_);
  std::optional<Match> found;
  for (const Stretch& each : stretches_) {
    if (running_time < each.first || (running_time >= each.end && &each != &stretches_.back()))
      continue;
    if (found) return std::nullopt;
    found = {{counter_, each.run, running_time + each.offset}, each.run_began};
  }
  return running_time >= ambiguous_until_ ? found : std::nullopt;
}

}  // namespace clvideo
