#pragma once

#include <memory>
#include <mutex>
#include <string>

#include "elements/properties.hpp"
#include "memory/context.hpp"
#include "memory/engine.hpp"

namespace clvideo {

// An element's hold on its device: the engine that its properties ask for, and its statistics.
class DeviceLink {
 public:
  DeviceLink(GstElement* element, const Properties& properties, std::shared_ptr<Reporter> reporter)
      : element_(element), properties_(properties), reporter_(std::move(reporter)) {}

  // Opens the device if need be, and again if the properties have changed.
  std::shared_ptr<Engine> engine();
  // Waits for every frame. If one failed, closes the engine and throws.
  void drain();
  void close();
  void reset_counters();

  void count_frame();
  bool host_wants_frames() const;
  StructurePtr stats() const;
  bool answer(GstQuery* context_query) const;

 private:
  struct Wish {
    std::string device;
    Executor::Settings settings;

    bool operator==(const Wish&) const = default;
  };

  // Null if there is none at the moment.
  std::shared_ptr<Engine> current() const;
  void announce(const Engine& engine, const Wish& wish) const;

  GstElement* element_;
  const Properties& properties_;
  std::shared_ptr<Reporter> reporter_;

  mutable std::mutex mutex_;
  Wish wish_;
  ContextPtr context_;
  std::shared_ptr<Engine> engine_;
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
  // What the statistics say once the engine has gone.
  std::optional<DeviceInfo> last_device_;
  MemoryPath last_path_ = MemoryPath::automatic;
};

}  // namespace clvideo
