// NNStreamer's caps, and the frames that carry tensors through our pools.
#pragma once

#include "elements/cltensor/tensor_properties.hpp"
#include "engine/stream.hpp"

namespace clvideo {

// On the host, and in each external memory.
CapsPtr any_tensor_caps();
// At no stated rate, if `input` is null.
CapsPtr tensor_caps(const TensorProperties& settings, const GstVideoInfo* input);

// Pools, and above all CUDA's, hold only video. This is a frame with no padding, and with room for
// that plane.
Stream carrier_of(const PlaneShape& dense, const MemoryKind& memory);

}  // namespace clvideo
