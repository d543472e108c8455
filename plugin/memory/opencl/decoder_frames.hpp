// Software decoders keep a frame mapped for writing while later ones refer to it. GStreamer lets no
// second buffer have such a memory, so GstVideoDecoder asks for a copy of every frame that it
// pushes.
#pragma once

#include <gst/gst.h>

namespace clvideo {

// On the memory of a pool whose user asked for padded frames, as a decoder that renders in them
// does.
constexpr auto kDecoderMemory = GST_MEMORY_FLAG_LAST;

// Lets the memory of a new pooled buffer find that buffer, for as long as both live.
void make_home_of_its_memory(GstBuffer* buffer);

// A stand-in for such a copy that kernels can read where it lies, or null for any other memory.
// The frame is finished, so it is a read-only view that keeps the frame out of its pool. Only where
// kernels cannot read mapped memory is it a real copy, in another of the pool's frames.
GstMemory* copy_of_decoded_frame(GstMemory* memory);

}  // namespace clvideo
