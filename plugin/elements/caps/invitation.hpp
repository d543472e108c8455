// What an element tells its neighbours that it takes, which is not quite what it could take now.
#pragma once

#include <functional>

#include "elements/caps/caps_features.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

class Invitation {
 public:
  // `possible` answers a caps query on the sink pad by the element's rules; its filter may be null.
  Invitation(GstElement* element, OverlayUse overlays, std::function<CapsPtr(GstCaps*)> possible);

  // Leaves out a memory that a later setting could not filter, and an overlay that nothing would
  // draw, unless a neighbour has no other choice.
  CapsPtr answer(GstCaps* filter) const;
  // What upstream has, if none of it will do and advice_on_refused() may know why. It is let in,
  // because upstream's own error would name no cure.
  CapsPtr hopeless_input() const;
  // For the same reason, an element that has not started links with such neighbours.
  CapsPtr with_hopeless_caps(CapsPtr possible, GstPadDirection direction, GstCaps* filter) const;

 private:
  CapsPtr hopeless_beside(const CapsPtr& possible) const;

  GstPad* sink_;
  GstPad* source_;
  OverlayUse overlays_;
  std::function<CapsPtr(GstCaps*)> possible_;
};

}  // namespace clvideo
