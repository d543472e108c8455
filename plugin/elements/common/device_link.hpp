#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "elements/common/settings.hpp"
#include "engine/engine.hpp"
#include "pipeline/context.hpp"

namespace clvideo {

// An element's hold on its device: the engine that its settings ask for, and its statistics. Any
// kind of element can own one. If build(), run(), forward() or drain() fails, the engine is closed,
// and the next call opens another. stats(), answer() and may_import() are for any thread, and the
// rest for the streaming one.
class DeviceLink {
 public:
  DeviceLink(GstElement* element, std::shared_ptr<Reporter> reporter)
      : element_(element), reporter_(std::move(reporter)) {}

  // Opens the device if need be, and again if the settings have changed. It throws then if a frame
  // failed on the old one.
  std::shared_ptr<Engine> engine(DeviceSettings settings);
  // Builds what these plans need. They may be for pictures of another size.
  void build(const DeviceSettings& settings, std::span<const Plan> plans,
             std::span<const Stream* const> inputs, const Stream& output);
  // As Engine::run(). An element may run any number of tasks for a buffer.
  BufferPtr run(const DeviceSettings& settings, const FrameTask& task);
  // For a buffer that goes on as it is. Throws if an earlier frame has failed.
  void forward(const DeviceSettings& settings, GstBuffer* buffer, bool download);

  // Makes `auto` take the GPU on which the neighbours keep external memory, if they do.
  void follow_neighbours();
  // Whether the device is that GPU, and can share its memory.
  bool shares_with_neighbours(const DeviceSettings& settings);
  // False only once the device is known not to share with the pipeline's GPU.
  bool may_import() const;
  // Waits for every frame. If one failed, closes the engine and throws.
  void drain();
  void close();
  // For a new run.
  void reset();

  void count_frame();
  StructurePtr stats(bool profile) const;
  bool answer(GstQuery* context_query) const;

 private:
  // Null if there is none at the moment.
  std::shared_ptr<Engine> current() const;
  template <typename Use>
  auto closing_on_failure(const Use& use);
  void log_plan(const std::shared_ptr<const Plan>& plan, MemoryPath path);
  void announce(const Engine& engine, const DeviceSettings& settings) const;

  GstElement* element_;
  std::shared_ptr<Reporter> reporter_;

  std::optional<std::string> neighbours_device_;  // as the `device` property would name it
  std::shared_ptr<const Plan> logged_plan_;

  mutable std::mutex mutex_;
  std::optional<PciAddress> neighbours_gpu_;
  DeviceSettings settings_;
  ContextPtr context_;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
  // What the statistics say once the engine has gone.
  std::optional<DeviceInfo> last_device_;
  MemoryPath last_path_ = MemoryPath::automatic;
};

}  // namespace clvideo
