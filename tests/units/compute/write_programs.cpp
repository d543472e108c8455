// Usage: clvideo-write-programs PLATFORM
// Writes NAME.cl and NAME.options into the current folder, for programs of every kernel as a GPU of
// that OpenCL platform would be given them. scripts/test-gpu-compilers builds them.
#include <fstream>
#include <map>

#include "compute/device/drivers.hpp"
#include "compute/launch/program_source.hpp"

namespace clvideo {
namespace {

// The embedded profile, which Arm's GPUs may have, need not offer these.
constexpr const char* kNo64BitTypes =
    "#pragma GCC poison long long2 long4 long8 long16 ulong ulong2 ulong4 ulong8 ulong16 double\n";

// Between them they take images and memory, both depths, and each kernel's most registers.
std::map<std::string, ProgramKey> representative_programs() {
  std::map<std::string, ProgramKey> programs;
  for (int kind = 0; kind <= static_cast<int>(KernelKind::pack); ++kind) {
    const auto kernel = static_cast<KernelKind>(kind);
    programs[kernel_name(kernel)] = {.kernel = kernel, .texels = {1, 2}};
  }
  programs["weigh"] = kWeighProgram;
  programs["convert_color"].source = SampleType::u16;
  programs["convert_color"].has_curves = true;
  programs["convert_color-lut"] = {.kernel = KernelKind::convert_color, .has_lut = true};
  programs["deinterlace"].texels = programs["blend"].texels = {};
  programs["decode_resample"].source = SampleType::u16;
  programs["decode_resample-memory"] = {.kernel = KernelKind::decode_resample};
  for (const KernelKind kernel : {KernelKind::resample, KernelKind::slide})
    programs[kernel_name(kernel) + std::string("-rgba")] = {
        .kernel = kernel, .lanes = 4, .alpha = 3};
  programs["resample-halves"] = {.kernel = KernelKind::resample, .target = SampleType::f16};
  return programs;
}

}  // namespace
}  // namespace clvideo

int main(int argc, char** argv) {
  using namespace clvideo;
  if (argc != 2) return 2;
  const DeviceInfo gpu{.kind = DeviceKind::discrete,
                       .local_memory = 1 << 16,
                       .largest_group = 256,
                       .quirks = quirks_of(argv[1])};
  for (const auto& [name, key] : representative_programs()) {
    const ProgramSource source(key, gpu);
    if (!(std::ofstream(name + ".cl") << kNo64BitTypes << source.text)) return 1;
    if (!(std::ofstream(name + ".options") << source.options)) return 1;
  }
}
