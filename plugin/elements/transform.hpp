#pragma once

#include <gst/base/gstbasetransform.h>

#include <optional>

#include "elements/device_link.hpp"
#include "elements/plan_cache.hpp"
#include "elements/properties.hpp"
#include "plan/framing.hpp"

namespace clvideo {

// The C++ side of every element. As it stands it only moves frames between host and device; a
// subclass adds properties, caps rules and a plan.
class Transform {
 public:
  Transform(GstBaseTransform* element, GObjectClass* klass);
  virtual ~Transform() = default;
  Transform(const Transform&) = delete;
  Transform& operator=(const Transform&) = delete;

  Reporter& reporter() const { return *reporter_; }

  // GStreamer's callbacks. All may throw.
  virtual void set_property(std::string_view name, const GValue* value);
  virtual void get_property(std::string_view name, GValue* value);
  virtual void start();
  void stop();
  virtual CapsPtr transform_caps(GstPadDirection direction, GstCaps* caps);
  CapsPtr fixate_caps(GstPadDirection direction, GstCaps* caps, CapsPtr candidates);
  void set_caps(GstCaps* input, GstCaps* output);
  void decide_allocation(GstQuery* query);
  bool propose_allocation(GstQuery* downstream, GstQuery* query);
  bool answer_context_query(GstQuery* query) const { return link_.answer(query); }
  virtual void on_sink_event(MiniObjectPtr<GstEvent>& event);
  virtual void on_source_event(MiniObjectPtr<GstEvent>& /*event*/) {}
  void before_frame(GstBuffer* buffer);
  BufferPtr process(BufferPtr buffer);

 protected:
  struct Frames {
    Work work;
    std::optional<Framing> moved;  // set if the picture moves within the frame
  };

  // Whether the properties ask for anything beyond what the caps do.
  virtual bool has_work() { return false; }
  virtual CapsPtr fixate_picture(GstPadDirection direction, GstCaps* caps, CapsPtr candidates);
  virtual void on_new_caps() {}
  // After controllers have set the properties, and before renegotiation and QoS.
  virtual void on_arrival(GstBuffer* /*buffer*/) {}
  virtual bool takes_overlay_meta() const { return true; }
  virtual bool takes_crop_meta() const { return false; }
  // With no plan, or an empty one, the frame goes through as it is.
  virtual Frames plan_frame(GstBuffer* /*buffer*/, Frames unchanged) { return unchanged; }

  GstBaseTransform* element() const { return element_; }
  const Properties& properties() const { return properties_; }
  bool is_started() const { return started_; }
  // Null before negotiation, and for memory that is only passed through.
  const Stream* input() const { return streams_ ? &streams_->first : nullptr; }
  const Stream* output() const { return streams_ ? &streams_->second : nullptr; }

 private:
  Frames unchanged_frames(GstBuffer* buffer) const;
  BufferPtr run(Engine& engine, GstBuffer* buffer, const Frames& frames);
  BufferPtr pass_on(Engine& engine, BufferPtr buffer) const;
  bool should_download() const;

  GstBaseTransform* element_;
  Properties properties_;
  std::shared_ptr<Reporter> reporter_;
  DeviceLink link_;
  std::atomic<bool> started_ = false;
  // Allocation queries have gone straight through, so upstream has met downstream's terms.
  std::atomic<bool> transparent_ = false;

  // The rest belongs to the streaming thread.
  std::optional<std::pair<Stream, Stream>> streams_;
  bool same_caps_ = false;
  bool downstream_reads_video_meta_ = false;
  bool downstream_reads_on_device_ = false;
  PlanCache<Picture> copy_plans_;
  std::shared_ptr<const Plan> logged_plan_;
};

}  // namespace clvideo
