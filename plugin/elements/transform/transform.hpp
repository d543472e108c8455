#pragma once

#include <gst/base/gstbasetransform.h>

#include <optional>

#include "elements/caps/caps_features.hpp"
#include "elements/common/device_link.hpp"
#include "elements/common/frames.hpp"
#include "elements/common/properties.hpp"
#include "elements/transform/held_events.hpp"
#include "elements/transform/routing.hpp"
#include "plan/plan_cache.hpp"

namespace clvideo {

// The C++ side of the elements that have one input and one output. As it stands it only moves
// frames between host and device. A subclass adds properties, caps rules and a plan.
class Transform {
 public:
  Transform(GstBaseTransform* element, GObjectClass* klass,
            Properties::ReadSettings read_own = nullptr);
  virtual ~Transform() = default;
  Transform(const Transform&) = delete;
  Transform& operator=(const Transform&) = delete;

  Reporter& reporter() const { return *reporter_; }
  bool is_started() const { return started_; }

  // GStreamer's callbacks. All may throw.
  virtual void set_property(std::string_view name, const GValue* value);
  virtual void get_property(std::string_view name, GValue* value);
  virtual void start();
  virtual void stop();
  virtual CapsPtr transform_caps(GstPadDirection direction, GstCaps* caps);
  // What to offer upstream, of all that would do.
  CapsPtr preferred_input(CapsPtr possible) const;
  virtual OverlayUse overlay_use() const { return OverlayUse::passed; }
  // Why these input caps were refused, if that is known.
  virtual std::optional<Error> advice_on(const GstCaps* caps) const;
  CapsPtr fixate_caps(GstPadDirection direction, GstCaps* caps, CapsPtr candidates);
  void set_caps(GstCaps* input, GstCaps* output);
  void catch_up_with_pads();
  void decide_allocation(GstQuery* query);
  bool propose_allocation(GstQuery* downstream, GstQuery* query);
  bool answer_context_query(GstQuery* query) const { return link_.answer(query); }
  // It may take the event into held_events().
  virtual void on_sink_event(MiniObjectPtr<GstEvent>& event);
  virtual void on_source_event(MiniObjectPtr<GstEvent>& /*event*/) {}
  HeldEvents& held_events() { return held_events_; }
  virtual void drain() { link_.drain(); }
  GstClockTime latency() const { return latency_; }
  // An empty buffer that is no gap, as pipewiresrc sends when only the cursor has moved.
  bool drops(GstBuffer* buffer);
  // A frame is begun, may cause a renegotiation, and is then processed or abandoned.
  void begin_frame(GstBuffer* buffer);
  BufferPtr process(BufferPtr buffer);
  // For an element that makes more frames than one: called after process() until it gives none.
  virtual BufferPtr next_output() { return nullptr; }
  void abandon_frame() { frame_settings_.reset(); }

 protected:
  struct PlannedFrame {
    std::shared_ptr<const Plan> plan;
    InputFrame input;
    Picture output;
    FrameChange change;
    // If there are any, the plan reads these in place of `input`. With no plan, the first is
    // copied.
    std::vector<InputFrame> sources;
  };

  // Whether the settings ask for anything beyond what the caps do.
  virtual bool has_work(const Settings& /*settings*/) const { return false; }
  // Whether some of upstream's buffers may go on as they are.
  virtual bool may_forward(const Settings& settings) const {
    return forwards_external_frames() || !has_work(settings);
  }
  virtual CapsPtr fixate_picture(GstPadDirection direction, GstCaps* caps, CapsPtr candidates,
                                 const Settings& settings);
  // The input caps, with whatever the element takes them to mean written in.
  virtual CapsPtr interpreted(GstCaps* caps) const { return CapsPtr(gst_caps_ref(caps)); }
  virtual void on_new_caps(const Settings& /*settings*/) {}
  // These two come before renegotiation and QoS.
  virtual SettingsPtr settings_for(GstBuffer* /*buffer*/) { return latest_settings(); }
  virtual void on_arrival(GstBuffer* /*buffer*/, const Settings& /*settings*/) {}
  // Whether it uploads even under plain caps. That is needed before a tee that also feeds other
  // elements.
  virtual bool always_uploads() const { return false; }
  // Whether it passes external memory even to a peer that does not name it.
  virtual bool passes_any_memory() const { return false; }
  // Whether a frame in external memory that needs no work may go on, although others need some.
  virtual bool forwards_external_frames() const { return false; }
  // Whether a stream of these caps passes without a device.
  virtual bool leaves_alone(const GstCaps* /*input*/, const Settings& /*settings*/) const {
    return false;
  }
  virtual bool opens_device_at_start() const { return true; }
  virtual int frames_held() const { return 0; }
  virtual bool takes_crop_meta() const { return false; }
  // The plans whose programs are built before the first frame, and whether two settings need the
  // same ones.
  virtual std::vector<Plan> warm_up_plans(const Settings& /*settings*/) { return {}; }
  virtual bool warms_up_alike(const Settings& /*a*/, const Settings& /*b*/) const { return true; }
  // Builds what those plans cannot stand for.
  virtual void build_more(const Settings& /*settings*/) {}
  // `frame` comes with no plan. Left so, or given an empty one, the buffer goes through as it is.
  virtual void plan_frame(GstBuffer* /*buffer*/, const Settings& /*settings*/,
                          PlannedFrame& /*frame*/) {}
  // In place of all that, for an element that does not make just one frame from each. It counts
  // the frames that it gives.
  virtual BufferPtr filter(BufferPtr buffer, const SettingsPtr& settings);

  Properties& properties() { return properties_; }
  PlannedFrame unchanged_frame(GstBuffer* buffer) const;
  // Whether a filtered frame is to start for the host at once. Throws if it cannot be filtered.
  bool downloads(const Settings& settings);
  DeviceLink& link() { return link_; }
  GstBaseTransform* element() const { return element_; }
  // For what happens outside any frame.
  SettingsPtr latest_settings() const { return properties_.snapshot(); }
  // As last built for.
  const DeviceInfo& device() const { return device_; }
  // Null before negotiation, and for memory that is only passed through.
  const Stream* input() const { return streams_ ? &streams_->first : nullptr; }
  const Stream* output() const { return streams_ ? &streams_->second : nullptr; }

 private:
  // Those of the frame that is causing a negotiation, if one is.
  SettingsPtr stream_settings() const {
    return frame_settings_ ? frame_settings_ : latest_settings();
  }
  void build_programs(const SettingsPtr& settings);
  void set_caps_anew();
  BufferPtr send(BufferPtr buffer, PlannedFrame frame, const Settings& settings);

  GstBaseTransform* element_;
  Properties properties_;
  std::shared_ptr<Reporter> reporter_;
  DeviceLink link_;
  std::atomic<bool> started_ = false;
  std::atomic<GstClockTime> latency_ = 0;

  // The rest needs the sink pad's stream lock.
  std::optional<std::pair<Stream, Stream>> streams_;
  CapsPtr input_caps_;  // as last set, and not interpreted
  Negotiation negotiation_{.foreign_memory = true};
  HeldEvents held_events_;
  // Upstream has had an answer about allocation that was not downstream's.
  unsigned held_downstream_ = 0;
  bool has_proposed_blind_ = false;
  bool has_dropped_ = false;
  bool is_left_alone_ = false;
  SettingsPtr frame_settings_;
  SettingsPtr built_for_;
  DeviceInfo device_;
  PlanCache<std::pair<Picture, Picture>> copy_plans_;
};

}  // namespace clvideo
