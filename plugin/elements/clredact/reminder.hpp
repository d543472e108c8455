#pragma once

#include "elements/detections/stamp.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// Sends an event through a queue after a delay, which wakes the queue's thread when no frame does.
class Reminder {
 public:
  Reminder(GstElement* queue, Time delay);
  ~Reminder();
  Reminder(const Reminder&) = delete;
  Reminder& operator=(const Reminder&) = delete;

  static bool has_sent(GstEvent* event);

 private:
  GstClockID alarm_;
};

}  // namespace clvideo
