// The GObject side of every element: it hands each callback to a Transform.
#pragma once

#include <memory>
#include <vector>

#include "elements/caps/caps_features.hpp"
#include "elements/transform/transform.hpp"

namespace clvideo {

struct ElementDescription {
  const char* type_name;
  const char* long_name;
  const char* classification;
  const char* description;
  Memories input = Memories::all;
  Memories output = Memories::all;
  std::vector<GParamSpec*> (*properties)() = nullptr;
  std::unique_ptr<Transform> (*make)(GstBaseTransform*, GObjectClass*) = nullptr;
  void (*add_interfaces)(GType) = nullptr;
};

template <typename State>
std::unique_ptr<Transform> make_state(GstBaseTransform* element, GObjectClass* klass) {
  return std::make_unique<State>(element, klass);
}

// `description` must outlive the type.
GType register_element_type(const ElementDescription& description);

GType scale_type();
GType blur_type();
GType deinterlace_type();
GType overlay_compositor_type();

}  // namespace clvideo
