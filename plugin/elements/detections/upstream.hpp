// The elements that a stream has passed. A stock flip or crop can leave sizes and metas as they
// were, so only the pads upstream show it.
#pragma once

#include <gst/gst.h>

#include <functional>
#include <optional>
#include <vector>

#include "pipeline/holders.hpp"
#include "shapes/shape.hpp"

namespace clvideo {

// One element, and the pads by which the stream goes through it.
struct Hop {
  ObjectPtr<GstElement> element;
  ObjectPtr<GstPad> sink;  // null for a source
  ObjectPtr<GstPad> source;
  std::optional<size_t> next;  // the hop downstream, unless this is where the walk began

  bool is(std::string_view type_name) const;
};
using Hops = std::vector<Hop>;

// All that is upstream of a sink pad, through bins, nearest first. It goes no further than a hop
// that `ends` the walk.
Hops hops_before(GstPad* sink, const std::function<bool(const Hop&)>& ends = {});
// The pads of the sinks that are downstream of a sink pad, but not by way of `avoided`.
std::vector<ObjectPtr<GstPad>> sinks_after(GstPad* sink, GstElement* avoided);

// What the elements on a stretch of a pipeline do to a picture.
struct Passage {
  std::optional<Doubt> doubt;  // a stock element moves it
  int moving_clscales = 0;     // that do more than scale it, and clcompositors
  bool fills_borders = false;  // one of them may show it twice
  bool deinterlaces = false;
  bool changes_speed = false;

  void add(const Hop& hop);
  // The hops downstream of each that `is_start`.
  void add_after(const Hops& hops, const std::function<bool(const Hop&)>& is_start);
};

}  // namespace clvideo
