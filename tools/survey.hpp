// What the tool finds out about this machine.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compute/device/device_choice.hpp"
#include "gpus.hpp"

namespace clvideo::info {

inline constexpr std::array kMemoryPaths{MemoryPath::svm, MemoryPath::image, MemoryPath::buffer};

enum class Verdict { works, fails, unsupported };

struct PathFinding {
  MemoryPath path = MemoryPath::buffer;
  Verdict verdict = Verdict::works;
  std::string reason;  // unless it works
  std::optional<double> frames_per_second;
};

struct DeviceFinding {
  size_t index = 0;
  DeviceInfo info;
  MemoryPath auto_path = MemoryPath::buffer;
  std::vector<PathFinding> paths;
  std::optional<MemoryPath> fastest;
};

struct Survey {
  std::vector<Gpu> gpus;
  std::vector<DeviceFinding> devices;
  std::optional<size_t> chosen;  // the index of the device that the elements would take
  bool works = false;            // on that device, with memory-path=auto
  std::vector<std::string> advice;
};

// Covers every device unless `only` names one, as the elements' property does.
Survey take_survey(const std::optional<std::string>& only, bool bench,
                   const std::filesystem::path& root);

}  // namespace clvideo::info
