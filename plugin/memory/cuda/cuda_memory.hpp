// GStreamer's CUDA memory. It is built only with the `cuda` option.
#pragma once

#include "memory/memory_kinds.hpp"

namespace clvideo {

std::unique_ptr<MemoryKind> make_cuda_memory_kind();

}  // namespace clvideo
