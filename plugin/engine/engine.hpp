#pragma once

#include <deque>

#include "compute/executor.hpp"
#include "compute/stores/host_demand.hpp"
#include "engine/imported_frame.hpp"
#include "engine/output_pool.hpp"
#include "engine/stream.hpp"
#include "pipeline/reporter.hpp"

namespace clvideo {

// A buffer that a plan reads. The buffer and its stream are the caller's.
struct InputFrame {
  GstBuffer* buffer;
  const Stream* stream;
  Picture picture;
  // Where `picture` begins in the buffer, on whole chroma samples.
  Position origin;
};

// One run of a plan, which makes one output buffer.
struct FrameTask {
  std::shared_ptr<const Plan> plan;
  std::vector<InputFrame> inputs;
  const Stream* output;
  Picture output_picture;
  bool download = false;     // at once, and not only when someone maps it
  bool inputs_vary = false;  // as in Executor::Transfers
};

// Takes GstBuffers through an executor. It belongs to the streaming thread, except for device(),
// path() and wait(). After any exception it is to be discarded.
class Engine {
 public:
  Engine(GstElement* element, DevicePtr device, Executor::Settings settings,
         std::shared_ptr<Counters> counters, std::shared_ptr<Reporter> reporter);
  ~Engine() { wait(); }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const DevicePtr& device() const { return executor_.device(); }
  // The path that the first input's caps call for.
  MemoryPath path() const { return path_; }
  HostDemand& host_demand() { return *host_demand_; }

  // Throws if the device cannot take such frames.
  void check_streams(const Stream& input, const Stream& output);
  void offer_memory(GstQuery* query, const Stream& input, bool with_pool);

  // Builds what plans for these streams need. The plans may be for pictures of another size. With
  // no `inputs`, they are for tasks whose inputs vary.
  void build(std::span<const Plan> plans, std::span<const Stream* const> inputs,
             const Stream& output);

  // The buffer has no metas but its layout. It comes back at once, and mapping it waits for the
  // device; only one in external memory is finished first.
  BufferPtr run(const FrameTask& task);
  bool is_on_device(GstBuffer* buffer) const;
  void start_download(GstBuffer* buffer);

  // These give borrowed buffers back, and throw if a frame has failed. Only drain() waits.
  void check();
  void drain();
  void wait() noexcept { executor_.wait(); }

 private:
  struct HeldInputs {
    std::vector<ImportedFrame> frames;
    FencePtr read;
  };

  BufferPtr run_to_own(const FrameTask& task, bool download);
  BufferPtr run_to_external(const FrameTask& task);
  void submit(const FrameTask& task, const Planes& target, bool download);
  // The planes stay valid while the entry that this adds to `imports` lives.
  Planes planes_of(const InputFrame& input, size_t index, std::vector<ImportedFrame>& imports);
  Planes working_planes(StorePtr& store, const Picture& picture);
  void hold_until_read(std::vector<ImportedFrame> borrowed, const FencePtr& read, size_t lanes);
  size_t lanes_for(const FrameTask& task) const;

  Executor executor_;
  std::shared_ptr<Counters> counters_;
  std::shared_ptr<HostDemand> host_demand_ = std::make_shared<HostDemand>();
  ObjectPtr<GstAllocator> allocator_;
  Importer importer_;
  std::atomic<MemoryPath> path_;
  OutputPools pools_;
  // These are for formats that the host repacks.
  std::vector<StorePtr> unpacked_inputs_;
  StorePtr unpacked_output_;
  std::deque<HeldInputs> held_inputs_;
};

}  // namespace clvideo
