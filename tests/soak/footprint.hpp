#pragma once

#include <optional>

namespace clvideo::soak {

// Memory in use, in MiB.
struct Footprint {
  static Footprint now();

  double host = 0;               // this process's resident set
  std::optional<double> device;  // all of the NVIDIA GPUs', if nvidia-smi is there to ask
};

// Prints both, and returns whether neither has grown by more than 5%.
bool report_growth(const char* phase, const Footprint& early, const Footprint& late);

}  // namespace clvideo::soak
