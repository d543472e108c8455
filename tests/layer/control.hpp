// What a test can ask of the layer once the ICD loader has loaded it.
#pragma once

#include <chrono>
#include <map>
#include <string>

namespace clvideo::layer {

// Calls and commands are counted from 1, from when the faults are injected. 0 fails none.
struct Faults {
  std::string only;  // if set, faults apply only to calls that have this in their name
  int failing_call = 0;
  bool lasting = false;     // every later call fails too, as on a device that has gone
  int failing_command = 0;  // is accepted, does not do its work, and its event reports failure
  // That command and the rest of its queue never end instead, which only a wait reports.
  bool hangs = false;
  bool broken_compiler = false;
  // Each command starts late by a random time in this range.
  std::chrono::microseconds shortest_delay{0};
  std::chrono::microseconds longest_delay{0};
  std::chrono::microseconds flush_time{0};  // for which clFlush keeps its caller
  unsigned seed = 1;
};

using Tally = std::map<std::string, long>;

struct Control {
  void (*inject)(const Faults& faults);
  // The name of the first call that the current faults hit, or "".
  std::string (*first_victim)();
  // How often each function has been called and, after kLaunchPrefix, each kernel launched.
  Tally (*calls)();
  // The references that the program holds, by kind of object.
  Tally (*references)();
};

// Of the first device that poses as `external`. The next is on the next.
constexpr int kFirstPosedBus = 10;
constexpr const char* kLaunchPrefix = "launch ";
// Among the calls: those that gave an event, and launches whose program last ran with other images.
constexpr const char* kEventsMade = "events made";
constexpr const char* kImageChanges = "image changes";
constexpr const char* kControlSymbol = "clvideo_layer_control";
// In the log of a build that `broken_compiler` spoilt.
constexpr const char* kCompilerComplaint = "the test layer broke this build";

}  // namespace clvideo::layer
