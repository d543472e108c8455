#pragma once

#include <deque>

#include "compute/executor.hpp"
#include "compute/stores/host_demand.hpp"
#include "memory/imported_frame.hpp"
#include "memory/output_pool.hpp"
#include "memory/reporter.hpp"
#include "memory/stream.hpp"
#include "plan/plan_cache.hpp"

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
  Engine(GstElement* element, DevicePtr device, Executor::Settings settings,
         std::shared_ptr<Counters> counters, std::shared_ptr<Reporter> reporter);
  ~Engine() { wait(); }
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  const DevicePtr& device() const { return executor_.device(); }
  // The path that check_streams() chose.
  MemoryPath path() const { return path_; }
  HostDemand& host_demand() { return *host_demand_; }

  // Throws if the device cannot take such frames.
  void check_streams(const Stream& input, const Stream& output);
  void offer_memory(GstQuery* query, const Stream& input, bool with_pool);

  // Builds what plans for these streams need. The plans may be for pictures of another size.
  void build(std::vector<Plan> plans, const Stream& input, const Stream& output);

  // The buffer has no metas but its layout. It comes back at once, and mapping it waits for the
  // device; only one in external memory is finished first.
  BufferPtr run(GstBuffer* buffer, const Stream& input, const Stream& output,
                const FramePlan& frame, bool download);
  bool is_on_device(GstBuffer* buffer) const;
  void start_download(GstBuffer* buffer);

  // These give borrowed buffers back, and throw if a frame has failed. Only drain() waits.
  void check();
  void drain();
  void wait() noexcept { executor_.wait(); }

 private:
  struct HeldInput {
    ImportedFrame frame;
    FencePtr read;
  };

  // What a plan depends on, once the device has to unpack or pack as well.
  struct PackedRequest {
    std::shared_ptr<const Plan> plan;
    std::optional<Picture> stored;
    Position origin;
    std::optional<Picture> output;

    bool operator==(const PackedRequest&) const = default;
  };

  BufferPtr run_to_own(GstBuffer* buffer, const Stream& input, const Stream& output,
                       const FramePlan& frame, bool download);
  BufferPtr run_to_external(GstBuffer* buffer, const Stream& input, const Stream& output,
                            const FramePlan& frame);
  void submit(GstBuffer* buffer, const Stream& input, const Stream& output, const FramePlan& frame,
              const Planes& target, bool download);
  std::shared_ptr<const Plan> with_packing(const PackedRequest& request);
  Planes working_planes(StorePtr& store, const Picture& picture);
  void hold_until_read(ImportedFrame input, const FencePtr& read, size_t lanes);
  size_t lanes_for(const Stream& input, const Stream& output) const;

  Executor executor_;
  std::shared_ptr<Counters> counters_;
  std::shared_ptr<HostDemand> host_demand_ = std::make_shared<HostDemand>();
  ObjectPtr<GstAllocator> allocator_;
  Importer importer_;
  std::atomic<MemoryPath> path_;
  OutputPool own_pool_;
  OutputPool external_pool_;
  PlanCache<PackedRequest> packed_plans_;
  StorePtr unpacked_input_;
  StorePtr unpacked_output_;
  std::deque<HeldInput> held_inputs_;
};

}  // namespace clvideo
