// Which device, and which of its memory paths, the properties ask for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/geometry.hpp"

namespace clvideo {

// In order of preference.
enum class DeviceKind { discrete, integrated, cpu };
enum class Svm { none, coarse, fine };
enum class MemoryPath { automatic, svm, image, buffer };

const char* name_of(DeviceKind kind);
const char* name_of(Svm svm);
const char* name_of(MemoryPath path);

struct PciAddress {
  int domain = 0;
  int bus = 0;
  int device = 0;

  bool operator==(const PciAddress&) const = default;
};

// Where a driver is known to differ from what the specification lets us assume, which is the
// default.
struct Quirks {
  // The last event of a queue reports the failure of any command before it.
  bool last_event_reports_all = false;
  // A kernel never runs after an upload that failed, so its tables need not be waited for.
  bool skips_kernels_after_failure = false;
  // A wait spins on a core and callbacks come 20 ms late, but results are visible after a query.
  bool is_polled = false;
  // Buffers are faster than images, but for pixels of four channels in rows of whole 128 bytes.
  bool prefers_buffers = false;
  // The sampler is no faster, so it is used only with memory-path=image.
  bool sampler_gains_nothing = false;
  // The sampler has been measured on this kind of hardware, and needs no trial.
  bool has_fine_sampler = false;
  // Several programs build faster side by side. Other drivers take turns, and Oclgrind crashes.
  bool compiles_in_parallel = false;
  // A host pointer is used in place if it and its size are whole cache lines, and else mishandled.
  bool takes_whole_lines = false;
  // Eight work-items share 4 KiB of registers, so kernels have to hold less at once.
  bool has_few_registers = false;
  // Coarse SVM and the driver's own host buffers are two copies. A host pointer can be one.
  bool shares_only_host_pointers = false;
  // PoCL aborts if a kernel gets its widest launch so far while another of it is running.
  bool needs_widest_launch_first = false;
};

struct DeviceInfo {
  std::string name;
  std::string board;  // the product's name, where `name` is only the chip's
  std::string platform;
  std::string platform_vendor;
  std::string version;
  DeviceKind kind = DeviceKind::cpu;
  Svm svm = Svm::none;
  bool images = false;
  Size largest_image;
  uint64_t memory = 0;
  uint64_t largest_allocation = 0;
  uint64_t local_memory = 0;
  size_t largest_group = 1;
  std::optional<PciAddress> pci_address;
  Quirks quirks;

  bool shares_host_memory() const { return kind != DeviceKind::discrete; }
};

// A strict order that does not depend on how the drivers loaded.
bool is_preferred(const DeviceInfo& a, const DeviceInfo& b);

bool is_auto(std::string_view wanted);
// `devices` is in order of preference. Throws an Error that lists them if none matches.
size_t choose_device(std::span<const DeviceInfo> devices, std::string_view wanted);

// Resolves `automatic`. Throws if the device lacks a path that was forced.
MemoryPath choose_path(const DeviceInfo& device, MemoryPath wanted);

}  // namespace clvideo
