#pragma once

#include "elements/clcompositor/pad.hpp"
#include "elements/common/allocation.hpp"
#include "plan/mix/mix_plan.hpp"

namespace clvideo {

// The C++ side of clcompositor. Unless they say otherwise, its functions are for the aggregator's
// thread, and all may throw.
class Mixer {
 public:
  static std::vector<GParamSpec*> specs();

  Mixer(GstAggregator* element, GObjectClass* klass);

  // These are for any thread.
  Reporter& reporter() const { return *reporter_; }
  void set_property(std::string_view name, const GValue* value);
  void get_property(std::string_view name, GValue* value);
  bool answer_context_query(GstQuery* query) const { return link_.answer(query); }
  void answer_caps_query(GstPad* sink, GstQuery* query) const;

  void start();
  void stop();
  // Waits for every frame, and lets go of those that it holds.
  void drain();
  CapsPtr fixate(CapsPtr candidates);
  void set_output_caps(GstCaps* caps);
  void decide_allocation(GstQuery* query);
  bool propose_allocation(GstQuery* query);

  // From now on it marks its frames as clregions does.
  void expect_marks() { is_marking_ = true; }
  bool is_marking() const { return is_marking_; }
  // Of the pads' current buffers. It has no times.
  BufferPtr mix();

 private:
  struct Input {
    ObjectPtr<GstPad> pad;
    BufferPtr buffer;
    PadStreamPtr from;
  };

  const Stream& output() const;
  void build_programs(const Settings& settings);
  Tile tile_for(PadStream& from, const Settings& settings) const;
  void add_regions(const Input& input, const Tile& tile, bool is_shown, GstBuffer* result) const;

  GstAggregator* element_;
  Properties properties_;
  std::shared_ptr<Reporter> reporter_;
  DeviceLink link_;
  std::optional<Stream> output_;
  DownstreamAllocation downstream_;
  std::optional<DeviceSettings> built_for_;
  bool is_marking_ = false;
  PlanCache<MixRequest> plans_;
};

}  // namespace clvideo
