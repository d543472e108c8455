#include "compute/device/device_choice.hpp"

#include <array>
#include <charconv>
#include <tuple>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clvideo {
namespace {

bool mentions(const std::string& name, const std::string& wanted) {
  return lower_case(name).find(wanted) != std::string::npos;
}

bool matches(const DeviceInfo& device, const std::string& wanted) {
  if (wanted == "auto") return true;
  if (wanted == "gpu") return device.kind != DeviceKind::cpu;
  if (wanted == "cpu") return device.kind == DeviceKind::cpu;
  return mentions(device.name, wanted) || mentions(device.board, wanted);
}

// "pocl" is only in its vendor's name.
bool matches_driver(const DeviceInfo& device, const std::string& wanted) {
  return mentions(device.platform, wanted) || mentions(device.platform_vendor, wanted);
}

}  // namespace

const char* name_of(DeviceKind kind) {
  return std::array{"discrete", "integrated", "cpu"}.at(static_cast<size_t>(kind));
}

const char* name_of(Svm svm) {
  return std::array{"none", "coarse", "fine"}.at(static_cast<size_t>(svm));
}

const char* name_of(MemoryPath path) {
  return std::array{"auto", "svm", "image", "buffer"}.at(static_cast<size_t>(path));
}

bool is_preferred(const DeviceInfo& a, const DeviceInfo& b) {
  // Not by memory size: CPU runtimes report what is free at the moment.
  const bool a_lacks_svm = a.svm == Svm::none;
  const bool b_lacks_svm = b.svm == Svm::none;
  return std::tie(a.kind, a_lacks_svm, a.name, a.platform) <
         std::tie(b.kind, b_lacks_svm, b.name, b.platform);
}

bool is_auto(std::string_view wanted) {
  return lower_case(trimmed(wanted)) == "auto";
}

size_t choose_device(std::span<const DeviceInfo> devices, std::string_view wanted) {
  const std::string word = lower_case(trimmed(wanted));
  size_t index = 0;
  const char* end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data(), end, index);
  const bool is_number = error == std::errc{} && stop == end;
  if (is_number && index < devices.size()) return index;

  // "4090" is part of a name, but "1" is an index that is not there, even beside an "H100".
  const bool may_be_name = !is_number || word.size() > 2;
  const bool is_kind = word == "gpu" || word == "cpu";
  for (index = 0; may_be_name && index < devices.size(); ++index) {
    if (matches(devices[index], word)) return index;
  }
  std::string listing;
  for (index = 0; index < devices.size(); ++index) {
    const DeviceInfo& device = devices[index];
    if (may_be_name && !is_kind && matches_driver(device, word)) return index;
    listing += text(index == 0 ? "" : ", ", index, ": ", device.name,
                    device.board.empty() ? "" : " ", device.board, " (", name_of(device.kind), ")");
  }
  throw Error(Failure::no_device, text("No OpenCL device matches \"", wanted,
                                       "\". Set device to auto, gpu, cpu, an index, or part of the "
                                       "name of a device or its driver. The devices are ",
                                       listing, "."));
}

MemoryPath choose_path(const DeviceInfo& device, MemoryPath wanted) {
  if (wanted == MemoryPath::automatic) {
    if (device.shares_host_memory()) {
      const bool is_copied = device.svm == Svm::coarse && device.quirks.shares_only_host_pointers;
      return device.svm == Svm::none || is_copied ? MemoryPath::buffer : MemoryPath::svm;
    }
    return device.images ? MemoryPath::image : MemoryPath::buffer;
  }
  const bool lacks_svm = wanted == MemoryPath::svm && device.svm == Svm::none;
  if (lacks_svm || (wanted == MemoryPath::image && !device.images)) {
    throw Error(Failure::unsupported,
                text("memory-path=", name_of(wanted), " needs ",
                     lacks_svm ? "shared virtual memory (SVM)" : "image support", ", which ",
                     device.name, " lacks. Use memory-path=auto, or another device."));
  }
  return wanted;
}

}  // namespace clvideo
