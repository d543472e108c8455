#pragma once

#include "elements/cltensor/items.hpp"
#include "elements/common/device_link.hpp"
#include "elements/metas/rotation_tag.hpp"
#include "plan/plan_cache.hpp"

namespace clvideo {

// The C++ side of cltensor. Unless they say otherwise, its functions need the sink pad's stream
// lock, and all may throw.
class Batcher {
 public:
  Batcher(GstElement* element, GObjectClass* klass, GstPad* source);

  // These are for any thread.
  Reporter& reporter() const { return *reporter_; }
  void set_property(std::string_view name, const GValue* value) { properties_.set(name, value); }
  void get_property(std::string_view name, GValue* value) const;
  const DeviceLink& link() const { return link_; }
  CapsPtr possible_output() const;
  GstClockTime latency() const { return latency_; }

  void start();
  void stop();
  // False if the event is not to go on.
  bool on_event(GstEvent* event);
  bool propose_allocation(GstQuery* query);
  void drain() { link_.drain(); }
  GstFlowReturn take(GstBuffer* frame);

 private:
  // What the caps and the settings have been turned into.
  struct Setup {
    SettingsPtr settings;
    Stream input;
    Stream item;  // where the batch spans frames
    Stream batch;
    TensorRequest request;
  };

  void set_up(const SettingsPtr& settings, const Stream& input);
  const MemoryKind* negotiate(const TensorProperties& settings, const Stream& input);
  BufferPtr render(const Setup& setup, GstBuffer* frame, std::span<const TensorItem> items,
                   const Stream& to);
  GstFlowReturn push(BufferPtr batch, std::span<const TensorItem> items, GstClockTime end);
  GstFlowReturn push_waiting();

  GstElement* element_;
  GstPad* source_;
  Properties properties_;
  std::shared_ptr<Reporter> reporter_;
  DeviceLink link_;
  std::atomic<GstClockTime> latency_ = 0;

  RotationTag tag_;
  std::shared_ptr<const Setup> setup_;
  // Each item of a batch that spans frames is made as its frame comes, so that frames overlap on
  // the device and none is held.
  std::vector<BufferPtr> waiting_;
  std::vector<TensorItem> waiting_items_;
  GstClockTime waiting_end_ = GST_CLOCK_TIME_NONE;
  PlanCache<TensorRequest> plans_;
  PlanCache<std::tuple<ItemShape, int, int>> batch_plans_;
};

}  // namespace clvideo
