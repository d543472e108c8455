#pragma once

#include <deque>

#include "compute/executor.hpp"
#include "compute/stores/host_demand.hpp"
#include "memory/imported_frame.hpp"
#include "memory/reporter.hpp"
#include "memory/stream.hpp"

namespace clvideo {

// What is to be done to one buffer.
struct FramePlan {
  std::shared_ptr<const Plan> plan;
  Picture input;
  // Where `input` begins in the buffer's picture, on whole chroma samples.
  Position origin;
  Picture output;
};

// Takes GstBuffers through an executor. It belongs to the streaming thread, except for device(),
// path() and wait(). After any exception it is to be discarded.
class Engine {
 public:
  Engine(DevicePtr device, Executor::Settings settings, std::shared_ptr<Counters> counters,
         std::shared_ptr<Reporter> reporter);
  ~Engine() { wait(); }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const DevicePtr& device() const { return executor_.device(); }
  // The path that the newest frames took.
  MemoryPath path() const { return path_; }
  HostDemand& host_demand() { return *host_demand_; }

  // Throws if the device cannot take such frames.
  void check_streams(const Stream& input, const Stream& output);
  void offer_memory(GstQuery* query, const Stream& input, bool with_pool) const;

  // The buffer comes back at once, with no metas but its layout. Mapping it waits for the device.
  BufferPtr run(GstBuffer* buffer, const Stream& input, const Stream& output,
                const FramePlan& frame, bool download);
  bool is_on_device(GstBuffer* buffer) const;
  void start_download(GstBuffer* buffer);

  // These give borrowed buffers back, and throw if a frame has failed. Only drain() waits.
  void check();
  void drain();
  void wait() noexcept { executor_.wait(); }

 private:
  struct Deactivate {
    void operator()(GstBufferPool* pool) const;
  };
  struct HeldInput {
    ImportedFrame frame;
    FencePtr read;
  };

  BufferPtr acquire(const Stream& output);
  Planes working_planes(StorePtr& store, const Picture& picture);
  void hold_until_read(ImportedFrame input, const FencePtr& read);

  Executor executor_;
  std::shared_ptr<Counters> counters_;
  std::shared_ptr<HostDemand> host_demand_ = std::make_shared<HostDemand>();
  ObjectPtr<GstAllocator> allocator_;
  Importer importer_;
  std::atomic<MemoryPath> path_;
  std::unique_ptr<GstBufferPool, Deactivate> pool_;
  std::shared_ptr<GstCaps> pool_caps_;
  StorePtr unpacked_input_;
  StorePtr unpacked_output_;
  std::deque<HeldInput> held_inputs_;
};

}  // namespace clvideo
