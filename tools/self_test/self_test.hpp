// Every check on every memory path of one device.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "survey.hpp"

namespace clvideo::info {

struct CheckFinding {
  std::string name;
  MemoryPath path = MemoryPath::buffer;
  double limit = 0;
  Verdict verdict = Verdict::fails;
  std::optional<double> largest_error;  // if the frames came out
  std::string reason;                   // unless it works
};

struct SelfTest {
  std::vector<CheckFinding> findings;  // path by path
  bool passed = false;
  double seconds = 0;
};

SelfTest run_self_test(const DeviceFinding& device);

constexpr const char* kChecksOption = "child-run-checks";
// What run_self_test() has a child do: the findings from `first` on.
void run_checks_as_child(const std::string& device, size_t first);

}  // namespace clvideo::info
