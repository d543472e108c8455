#pragma once

#include <gst/gst.h>

#include <mutex>
#include <typeinfo>

namespace clvideo {

// The `State` that a memory carries from its first use here until it is freed. Safe from any
// thread.
template <typename State>
State& attached_to(GstMemory* memory) {
  static const GQuark key = g_quark_from_static_string(typeid(State).name());
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  auto* state = static_cast<State*>(gst_mini_object_get_qdata(GST_MINI_OBJECT_CAST(memory), key));
  if (state == nullptr) {
    state = new State;
    gst_mini_object_set_qdata(GST_MINI_OBJECT_CAST(memory), key, state,
                              [](gpointer data) { delete static_cast<State*>(data); });
  }
  return *state;
}

}  // namespace clvideo
