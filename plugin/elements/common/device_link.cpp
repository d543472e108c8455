#include "elements/common/device_link.hpp"

#include "base/text.hpp"
#include "compute/device/drivers.hpp"

namespace clvideo {

std::shared_ptr<Engine> DeviceLink::engine(DeviceSettings settings) {
  check_not_forked();
  if (neighbours_device_ && is_auto(settings.name))
    settings = {*neighbours_device_, false, settings.executor};
  // It waits for the device as it goes, so it has to go after the lock.
  std::shared_ptr<Engine> outgoing;
  std::unique_lock lock(mutex_);
  if (engine_ && settings == settings_) return engine_;
  const std::shared_ptr<Counters> counters = counters_;
  // Finding a context posts messages and asks neighbours, and either may call back.
  lock.unlock();
  drain();
  ContextPtr context = find_or_make_context(element_, settings.name, settings.is_default);
  // In a forked child, even releasing the driver's objects can crash.
  const auto destroy = [](Engine* old) {
    if (!is_forked()) delete old;
  };
  std::shared_ptr<Engine> engine(
      new Engine(element_, device_of(context.get()), settings.executor, counters, reporter_),
      destroy);
  announce(*engine, settings);

  lock.lock();
  settings_ = settings;
  context_ = std::move(context);
  last_device_ = engine->device()->info();
  outgoing = std::exchange(engine_, engine);
  return engine;
}

template <typename Use>
auto DeviceLink::closing_on_failure(const Use& use) {
  try {
    return use();
  } catch (...) {
    close();
    throw;
  }
}

void DeviceLink::build(const DeviceSettings& settings, std::span<const Plan> plans,
                       std::span<const Stream* const> inputs, const Stream& output) {
  closing_on_failure([&] { engine(settings)->build(plans, inputs, output); });
}

BufferPtr DeviceLink::run(const DeviceSettings& settings, const FrameTask& task) {
  const std::shared_ptr<Engine> runner = engine(settings);
  BufferPtr result = closing_on_failure([&] { return runner->run(task); });
  log_plan(task.plan, runner->path());
  return result;
}

void DeviceLink::forward(const DeviceSettings& settings, GstBuffer* buffer, bool download) {
  const std::shared_ptr<Engine> runner = engine(settings);
  closing_on_failure([&] {
    runner->check();
    if (download) runner->start_download(buffer);
  });
}

void DeviceLink::log_plan(const std::shared_ptr<const Plan>& plan, MemoryPath path) {
  // Plans that change on every frame would drown the rest.
  const bool is_alike = logged_plan_ && logged_plan_->passes.size() == plan->passes.size();
  const GstDebugLevel level = is_alike ? GST_LEVEL_DEBUG : GST_LEVEL_INFO;
  if (logged_plan_ != plan && gst_debug_category_get_threshold(GST_CAT_DEFAULT) >= level) {
    GST_CAT_LEVEL_LOG(GST_CAT_DEFAULT, level, element_, "plan on the %s path: %s", name_of(path),
                      text(*plan).c_str());
  }
  logged_plan_ = plan;
}

void DeviceLink::follow_neighbours() {
  const std::optional<PciAddress> gpu = gpu_of_neighbours(element_);
  std::unique_lock lock(mutex_);
  neighbours_gpu_ = gpu;
  const std::shared_ptr<Engine> engine = engine_;
  lock.unlock();
  if (!gpu || has_applications_context(element_) ||
      (engine && engine->device()->info().pci_address == gpu))
    return;
  const std::vector<DeviceInfo> devices = list_devices().infos;
  const auto found = std::ranges::find(devices, gpu, &DeviceInfo::pci_address);
  if (found != devices.end()) neighbours_device_ = text(found - devices.begin());
}

bool DeviceLink::shares_with_neighbours(const DeviceSettings& settings) {
  follow_neighbours();
  return engine(settings)->device()->imports_from(neighbours_gpu_);
}

bool DeviceLink::may_import() const {
  const std::lock_guard lock(mutex_);
  if (!engine_) return true;
  return neighbours_gpu_ ? engine_->device()->imports_from(neighbours_gpu_)
                         : engine_->device()->imports_memory();
}

void DeviceLink::announce(const Engine& engine, const DeviceSettings& settings) const {
  const DeviceInfo& device = engine.device()->info();
  GST_INFO_OBJECT(element_, "device %s (%s), memory path %s", device.name.c_str(),
                  name_of(device.kind), name_of(engine.path()));
  if (device.kind == DeviceKind::cpu && is_auto(settings.name)) {
    GST_ELEMENT_INFO(element_, RESOURCE, SETTINGS,
                     ("Running on the CPU device %s.", device.name.c_str()),
                     ("gst-clvideo-info lists the devices; device=cpu silences this."));
  }
}

std::shared_ptr<Engine> DeviceLink::current() const {
  const std::lock_guard lock(mutex_);
  return engine_;
}

void DeviceLink::drain() {
  if (const auto engine = current(); engine && !is_forked())
    closing_on_failure([&] { engine->drain(); });
}

void DeviceLink::close() {
  logged_plan_.reset();
  std::shared_ptr<Engine> outgoing;
  const std::lock_guard lock(mutex_);
  if (engine_) last_path_ = engine_->path();
  outgoing.swap(engine_);
  context_.reset();
}

void DeviceLink::reset() {
  neighbours_device_.reset();
  const std::lock_guard lock(mutex_);
  counters_ = std::make_shared<Counters>();
}

void DeviceLink::count_frame() {
  const std::lock_guard lock(mutex_);
  ++counters_->frames;
}

StructurePtr DeviceLink::stats(bool profile) const {
  // A command's time is known only when it has ended.
  if (const auto engine = current(); engine && profile) engine->wait();

  const std::lock_guard lock(mutex_);
  StructurePtr stats(gst_structure_new(
      "application/x-clvideo-stats", "device", G_TYPE_STRING,
      last_device_ ? last_device_->name.c_str() : "", "device-type", G_TYPE_STRING,
      last_device_ ? name_of(last_device_->kind) : "", "memory-path", G_TYPE_STRING,
      last_device_ ? name_of(engine_ ? engine_->path() : last_path_) : "", nullptr));
  const auto add = [&](const char* name, guint64 value) {
    gst_structure_set(stats.get(), name, G_TYPE_UINT64, value, nullptr);
  };
  add("frames", counters_->frames);
  add("uploads", counters_->uploads);
  add("downloads", counters_->downloads);
  add("host-copies", counters_->host_copies);
  add("imports", counters_->imports);
  add("exports", counters_->exports);
  add("programs-built", counters_->programs_built);
  const std::array phases{"upload-ns", "kernel-ns", "download-ns"};
  for (size_t phase = 0; profile && phase < phases.size(); ++phase) {
    add(phases.at(phase), counters_->nanoseconds.at(phase));
  }
  return stats;
}

bool DeviceLink::answer(GstQuery* context_query) const {
  const std::lock_guard lock(mutex_);
  return answer_context_query(context_query, context_.get());
}

}  // namespace clvideo
