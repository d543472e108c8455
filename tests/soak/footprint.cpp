#include "soak/footprint.hpp"

#include <glib.h>
#include <unistd.h>

#include <fstream>
#include <iterator>
#include <numeric>
#include <sstream>

namespace clvideo::soak {
namespace {

double resident_mebibytes() {
  double total_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * getpagesize() / (1 << 20);
}

// Of the whole GPU, because in a container nvidia-smi cannot tell processes apart.
std::optional<double> nvidia_mebibytes() {
  g_autofree gchar* output = nullptr;
  gint status = 0;
  if (g_spawn_command_line_sync("nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits",
                                &output, nullptr, &status, nullptr) == FALSE ||
      status != 0) {
    return std::nullopt;
  }
  std::istringstream lines(output);
  const double total = std::accumulate(std::istream_iterator<double>(lines), {}, 0.0);
  return total > 0 ? std::optional(total) : std::nullopt;
}

bool report_one(const char* phase, const char* memory, double early, double late) {
  const double growth = 100 * (late / early - 1);
  const bool flat = growth <= 5;
  g_print("%s: %s %.1f MiB early, %.1f MiB late (%+.1f%%)%s\n", phase, memory, early, late, growth,
          flat ? "" : " GROWS");
  return flat;
}

}  // namespace

Footprint Footprint::now() {
  return {resident_mebibytes(), nvidia_mebibytes()};
}

bool report_growth(const char* phase, const Footprint& early, const Footprint& late) {
  const bool host_is_flat = report_one(phase, "host memory", early.host, late.host);
  if (early.device && late.device)
    return report_one(phase, "device memory", *early.device, *late.device) && host_is_flat;
  g_print("%s: device memory not measured, for want of nvidia-smi\n", phase);
  return host_is_flat;
}

}  // namespace clvideo::soak
