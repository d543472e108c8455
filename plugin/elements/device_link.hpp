#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "elements/settings.hpp"
#include "memory/context.hpp"
#include "memory/engine.hpp"

namespace clvideo {

// An element's hold on its device: the engine that its settings ask for, and its statistics.
// stats(), answer() and may_import() are for any thread, and the rest for the streaming one.
class DeviceLink {
 public:
  DeviceLink(GstElement* element, std::shared_ptr<Reporter> reporter)
      : element_(element), reporter_(std::move(reporter)) {}

  // Opens the device if need be, and again if the settings have changed. It throws then if a frame
  // failed on the old one.
  std::shared_ptr<Engine> engine(DeviceSettings settings);
  // Makes `auto` take the GPU of the pipeline's CUDA elements, if it has any.
  void follow_cuda();
  // Whether the device is that GPU, and can share its memory.
  bool shares_with_cuda(const DeviceSettings& settings);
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
  void announce(const Engine& engine, const DeviceSettings& settings) const;

  GstElement* element_;
  std::shared_ptr<Reporter> reporter_;

  std::optional<std::string> cuda_device_;  // as the `device` property would name it

  mutable std::mutex mutex_;
  std::optional<PciAddress> cuda_gpu_;
  DeviceSettings settings_;
  ContextPtr context_;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
  // What the statistics say once the engine has gone.
  std::optional<DeviceInfo> last_device_;
  MemoryPath last_path_ = MemoryPath::automatic;
};

}  // namespace clvideo
