#include "compute/launch/kernels.hpp"

namespace clvideo {

void Kernels::build(std::span<const KernelChoice> choices) {
  for (const KernelChoice& choice : choices) {
    if (programs_.contains(choice.program)) continue;
    programs_.emplace(choice.program,
                      Program{device_->program(choice.program, choice.files(), *counters_)});
  }
}

cl::Kernel* Kernels::find(const KernelChoice& choice) {
  const auto found = programs_.find(choice.program);
  if (found == programs_.end()) return nullptr;
  auto& [program, kernels] = found->second;
  return &kernels.try_emplace(choice.name, program, choice.name).first->second;
}

}  // namespace clvideo
