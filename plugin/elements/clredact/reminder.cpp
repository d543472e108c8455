#include "elements/clredact/reminder.hpp"

namespace clvideo {
namespace {

constexpr const char* kReminder = "clredact-reminder";

GstClockID new_alarm(Time delay) {
  const ObjectPtr<GstClock> clock(gst_system_clock_obtain());
  return gst_clock_new_single_shot_id(clock.get(), gst_clock_get_time(clock.get()) + delay.count());
}

}  // namespace

Reminder::Reminder(GstElement* queue, Time delay) : alarm_(new_alarm(delay)) {
  const auto send = [](GstClock*, GstClockTime, GstClockID, gpointer pad) {
    return gst_pad_send_event(
        GST_PAD(pad),
        gst_event_new_custom(GST_EVENT_CUSTOM_DOWNSTREAM, gst_structure_new_empty(kReminder)));
  };
  gst_clock_id_wait_async(alarm_, send, gst_element_get_static_pad(queue, "sink"),
                          gst_object_unref);
}

Reminder::~Reminder() {
  gst_clock_id_unschedule(alarm_);
  gst_clock_id_unref(alarm_);
}

bool Reminder::has_sent(GstEvent* event) {
  return gst_event_has_name(event, kReminder) != FALSE;
}

}  // namespace clvideo
