#pragma once

#include <gst/video/video.h>

#include "compute/executor.hpp"
#include "memory/allocator.hpp"
#include "memory/holders.hpp"

namespace clvideo {

// One side of an element, as negotiated.
struct Stream {
  explicit Stream(GstCaps* fixed_caps);

  std::shared_ptr<GstCaps> caps;
  GstVideoInfo info;
  Picture picture;
};

// What is to be done to one buffer.
struct Work {
  std::shared_ptr<const Plan> plan;
  Picture input;
  // Where `input` begins in the buffer's picture, on whole chroma samples.
  Size input_origin;
  Picture output;
};

// Takes GstBuffers through an executor.
class Engine {
 public:
  Engine(DevicePtr device, Executor::Settings settings, std::shared_ptr<Counters> counters,
         std::shared_ptr<Reporter> reporter);
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  Executor& executor() { return executor_; }
  const DevicePtr& device() const { return executor_.device(); }
  // The path that the newest frames took.
  MemoryPath path() const { return path_; }

  // Throws if the device cannot take such frames.
  void check_streams(const Stream& input, const Stream& output);
  void offer_memory(GstQuery* query, GstCaps* caps, bool with_pool) const;

  // The buffer comes back at once, with no metas but its layout. Mapping it waits for the device.
  BufferPtr run(GstBuffer* buffer, const Stream& input, const Stream& output, const Work& work,
                bool download);
  bool is_on_device(GstBuffer* buffer) const;
  void start_download(GstBuffer* buffer);

 private:
  BufferPtr acquire(const Stream& output);
  Planes working_frame(StorePtr& store, const FrameLayout& layout);
  void run_from(const Planes& source, GstBuffer* result, const Stream& output, const Work& work,
                bool download);

  Executor executor_;
  std::shared_ptr<Counters> counters_;
  ObjectPtr<GstAllocator> allocator_;
  std::atomic<MemoryPath> path_;
  ObjectPtr<GstBufferPool> pool_;
  std::shared_ptr<GstCaps> pool_caps_;
  StorePtr unpacked_input_;
  StorePtr unpacked_output_;
};

}  // namespace clvideo
