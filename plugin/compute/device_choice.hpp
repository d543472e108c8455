// Which device, and which of its memory paths, the properties ask for.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "plan/geometry.hpp"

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

struct DeviceInfo {
  std::string name;
  std::string platform;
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
  // A command that fails is known to fail those after it in its queue.
  bool failures_spread = false;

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
