#include "elements/detections/upstream.hpp"

#include "base/text.hpp"
#include "elements/clscale/scale_properties.hpp"
#include "elements/detections/movers.hpp"

namespace clvideo {
namespace {

// A pipeline may have a loop.
constexpr size_t kMostHops = 512;

std::vector<ObjectPtr<GstPad>> linked_inside(GstPad* pad) {
  std::vector<ObjectPtr<GstPad>> pads;
  GstIterator* links = gst_pad_iterate_internal_links(pad);
  if (links == nullptr) return pads;
  const auto keep = [](const GValue* item, gpointer list) {
    static_cast<decltype(pads)*>(list)->emplace_back(GST_PAD(g_value_dup_object(item)));
  };
  while (gst_iterator_foreach(links, keep, &pads) == GST_ITERATOR_RESYNC) {
    pads.clear();
    gst_iterator_resync(links);
  }
  gst_iterator_free(links);
  return pads;
}

// Null for a ghost pad, on either side of it.
ObjectPtr<GstElement> element_of(GstPad* pad) {
  return ObjectPtr<GstElement>(GST_IS_PROXY_PAD(pad) ? nullptr : gst_pad_get_parent_element(pad));
}

template <typename T>
ObjectPtr<T> another(T* object) {
  return ObjectPtr<T>(static_cast<T*>(gst_object_ref(object)));
}

void walk_up(GstPad* sink, std::optional<size_t> next, const std::function<bool(const Hop&)>& ends,
             Hops& hops) {
  const ObjectPtr<GstPad> source(gst_pad_get_peer(sink));
  if (!source || hops.size() >= kMostHops) return;
  const ObjectPtr<GstElement> element = element_of(source.get());
  const std::vector<ObjectPtr<GstPad>> inputs = linked_inside(source.get());
  if (element && inputs.empty())
    hops.push_back({another(element.get()), nullptr, another(source.get()), next});
  for (const ObjectPtr<GstPad>& input : inputs) {
    if (element) {
      hops.push_back({another(element.get()), another(input.get()), another(source.get()), next});
      if (ends && ends(hops.back())) continue;
    }
    walk_up(input.get(), element ? hops.size() - 1 : next, ends, hops);
  }
}

}  // namespace

bool Hop::is(std::string_view type_name) const {
  return G_OBJECT_TYPE_NAME(element.get()) == type_name;
}

Hops hops_before(GstPad* sink, const std::function<bool(const Hop&)>& ends) {
  Hops hops;
  walk_up(sink, std::nullopt, ends, hops);
  return hops;
}

std::vector<ObjectPtr<GstPad>> sinks_after(GstPad* sink, GstElement* avoided) {
  std::vector<ObjectPtr<GstPad>> ends;
  std::vector<ObjectPtr<GstPad>> open;
  open.push_back(another(sink));
  for (size_t i = 0; i < open.size() && i < kMostHops; ++i) {
    if (element_of(open[i].get()).get() == avoided) continue;
    const std::vector<ObjectPtr<GstPad>> outputs = linked_inside(open[i].get());
    if (outputs.empty()) ends.push_back(another(open[i].get()));
    for (const ObjectPtr<GstPad>& output : outputs) {
      if (GstPad* peer = gst_pad_get_peer(output.get())) open.emplace_back(peer);
    }
  }
  return ends;
}

void Passage::add(const Hop& hop) {
  if (!hop.sink) return;
  const Effects effects = effects_of(hop);
  deinterlaces = deinterlaces || effects.deinterlaces;
  changes_speed = changes_speed || effects.changes_speed;
  if (!effects.moves_picture) return;
  if (hop.is("GstClScale")) {
    ++moving_clscales;
    BorderFill fill{};
    g_object_get(hop.element.get(), "border-fill", &fill, nullptr);
    fills_borders = fills_borders || fill == BorderFill::blur;
  } else if (hop.is("GstClCompositor")) {
    ++moving_clscales;
    fills_borders = true;
  } else if (!doubt) {
    doubt = text(StringPtr(gst_element_get_name(hop.element.get())).get(),
                 " moves the picture, and does not say where to. Use clscale in its place, or put "
                 "it before the detector's tee or after clblur.");
  }
}

void Passage::add_after(const Hops& hops, const std::function<bool(const Hop&)>& is_start) {
  for (const Hop& start : hops) {
    if (!is_start(start)) continue;
    for (auto next = start.next; next; next = hops[*next].next) add(hops[*next]);
  }
}

}  // namespace clvideo
