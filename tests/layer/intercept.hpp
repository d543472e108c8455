// Puts hooks into a dispatch table. Each wraps whatever was there before it.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <type_traits>

namespace clvideo::layer {

template <auto Entry, typename Hook, typename Result, typename... Arguments>
void replace_entry(Result (*&entry)(Arguments...)) {
  static Result (*const next)(Arguments...) = entry;
  entry = [](Arguments... arguments) -> Result { return Hook{}(next, arguments...); };
}

// The hook captures nothing, and is called with the next function and the call's arguments.
template <auto Entry, typename Hook>
void intercept(cl_icd_dispatch& table, Hook /*hook*/) {
  replace_entry<Entry, Hook>(table.*Entry);
}

// The call's last argument of this type, or null.
template <typename Pointer, typename... Arguments>
Pointer argument_of_type(Arguments... arguments) {
  Pointer found = nullptr;
  const auto consider = [&]([[maybe_unused]] auto argument) {
    if constexpr (std::is_same_v<decltype(argument), Pointer>) found = argument;
  };
  (consider(arguments), ...);
  return found;
}

// A call returns either its status, or an object with the status in its last argument.
template <typename Result, typename... Arguments>
Result refuse(cl_int status, [[maybe_unused]] Arguments... arguments) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    return status;
  } else {
    if (auto* destination = argument_of_type<cl_int*>(arguments...)) *destination = status;
    return nullptr;
  }
}

inline bool succeeded(cl_int status) {
  return status == CL_SUCCESS;
}
inline bool succeeded(const void* object) {
  return object != nullptr;
}

inline bool has_ended(const cl_icd_dispatch& driver, cl_event event) {
  cl_int status = CL_QUEUED;
  driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status <= CL_COMPLETE;
}

// For what a real driver would answer with a crash or a corrupt frame.
[[noreturn]] inline void abort_for(const char* offence) {
  std::fprintf(stderr, "clvideo test layer: %s\n", offence);
  std::abort();
}

// Driver threads and delayed commands can outlast static destructors.
template <typename State>
State& immortal() {
  static auto& state = *new State;
  return state;
}

}  // namespace clvideo::layer
