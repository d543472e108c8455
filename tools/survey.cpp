#include "survey.hpp"

#include "base/text.hpp"
#include "compute/device/drivers.hpp"
#include "pipeline/context.hpp"
#include "trials.hpp"

namespace clvideo::info {
namespace {

PathFinding try_path(const DeviceFinding& found, MemoryPath path, bool bench) {
  Verdict on_error = Verdict::unsupported;
  try {
    choose_path(found.info, path);
    on_error = Verdict::fails;
    const DevicePtr device = Device::open(text(found.index));
    prove(device, path);
    PathFinding finding{path};
    if (bench) finding.frames_per_second = frames_per_second(device, path);
    return finding;
  } catch (...) {
    const Error error = current_error();
    const bool has_log = error.failure() == Failure::build;
    return {path, on_error, has_log ? text(error.what(), "\n", error.detail()) : error.what()};
  }
}

DeviceFinding try_device(size_t index, const DeviceInfo& info, bool bench) {
  DeviceFinding found{index, info, choose_path(info, MemoryPath::automatic)};
  for (const MemoryPath path : kMemoryPaths) found.paths.push_back(try_path(found, path, bench));
  const auto fastest = std::ranges::max_element(found.paths, {}, &PathFinding::frames_per_second);
  if (fastest->frames_per_second) found.fastest = fastest->path;
  return found;
}

void judge(const DeviceFinding& chosen, Survey& survey) {
  const auto automatic = std::ranges::find(chosen.paths, chosen.auto_path, &PathFinding::path);
  survey.works = automatic->verdict == Verdict::works;
  if (survey.works) return;
  const auto other = std::ranges::find(chosen.paths, Verdict::works, &PathFinding::verdict);
  survey.advice.push_back(
      other != chosen.paths.end()
          ? text("memory-path=auto fails on ", chosen.info.name,
                 ". Set memory-path=", name_of(other->path), ".")
          : text("No path works on ", chosen.info.name,
                 ". Update its driver, or choose another device with GST_CLVIDEO_DEVICE."));
}

}  // namespace

Survey take_survey(const std::optional<std::string>& only, bool bench,
                   const std::filesystem::path& root) {
  Survey survey;
  try {
    survey.gpus = list_gpus(root);
    const DeviceList list = list_devices();
    const std::vector<DeviceInfo>& infos = list.infos;
    survey.advice = driver_advice(survey.gpus, infos);
    if (!list.failure.empty()) survey.advice.emplace_back(trimmed(list.failure));
    if (infos.empty()) return survey;
    survey.chosen = choose_device(infos, only.value_or(default_device()));
    for (size_t index = 0; index < infos.size(); ++index) {
      if (only && index != survey.chosen) continue;
      survey.devices.push_back(try_device(index, infos[index], bench));
      if (index == survey.chosen) judge(survey.devices.back(), survey);
    }
  } catch (...) {
    survey.advice.emplace_back(current_error().what());
  }
  return survey;
}

}  // namespace clvideo::info
