#include "report.hpp"

#include <array>
#include <iomanip>

#include "memory/holders.hpp"
#include "plan/text.hpp"
#include "trials.hpp"

namespace clvideo::info {
namespace {

// The meson options that this build has.
const std::vector<std::string> kFeatures{
#ifdef CLVIDEO_HAS_CUDA
    "cuda",
#endif
};

const char* word_for(Verdict verdict) {
  return std::array{"works", "fails", "unsupported"}.at(static_cast<size_t>(verdict));
}

std::string one_decimal(double value) {
  return text(std::fixed, std::setprecision(1), value);
}

std::string path_as_text(const PathFinding& finding) {
  const std::string line =
      text("   ", std::left, std::setw(8), name_of(finding.path), word_for(finding.verdict));
  if (finding.verdict != Verdict::works) return text(line, ": ", finding.reason, "\n");
  if (!finding.frames_per_second) return line + "\n";
  return text(line, ", ", one_decimal(*finding.frames_per_second), " frames/s\n");
}

std::string device_as_text(const DeviceFinding& device) {
  const DeviceInfo& info = device.info;
  const std::string images =
      info.images ? text("up to ", info.largest_image.width, "x", info.largest_image.height)
                  : "none";
  std::string lines = text(device.index, ": ", info.name, "\n");
  lines += text("   ", info.platform, ", ", info.version, "\n");
  lines += text("   kind: ", name_of(info.kind), "; memory: ", info.memory >> 20,
                " MiB; SVM: ", name_of(info.svm), "; images: ", images, "\n");
  lines += text("   memory-path=auto takes ", name_of(device.auto_path), "\n");
  for (const PathFinding& path : device.paths) lines += path_as_text(path);
  if (device.fastest)
    lines +=
        text("   fastest: memory-path=", name_of(*device.fastest), " (", kBenchmarkCase, ")\n");
  return lines;
}

// Drivers' names and logs can hold any bytes.
std::string json_string(const std::string& raw) {
  const StringPtr valid(g_utf8_make_valid(raw.c_str(), -1));
  std::string escaped;
  for (const char letter : std::string_view(valid.get())) {
    if (static_cast<unsigned char>(letter) < ' ') {
      escaped += text("\\u", std::hex, std::setw(4), std::setfill('0'), int{letter});
      continue;
    }
    if (letter == '"' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return '"' + escaped + '"';
}

template <typename Items, typename Write>
std::string json_list(const char* brackets, const Items& items, const Write& write) {
  std::string joined;
  for (const auto& item : items) joined += (joined.empty() ? "" : ", ") + write(item);
  return brackets[0] + joined + brackets[1];
}

std::string json_object(const std::vector<std::pair<std::string, std::string>>& members) {
  return json_list("{}", members, [](const auto& member) {
    return json_string(member.first) + ": " + member.second;
  });
}

std::string path_as_json(const PathFinding& finding) {
  const std::optional<double>& speed = finding.frames_per_second;
  return json_string(name_of(finding.path)) + ": " +
         json_object({{"status", json_string(word_for(finding.verdict))},
                      {"reason", finding.reason.empty() ? "null" : json_string(finding.reason)},
                      {"frames-per-second", speed ? one_decimal(*speed) : "null"}});
}

std::string device_as_json(const DeviceFinding& device) {
  const DeviceInfo& info = device.info;
  return json_object(
      {{"index", text(device.index)},
       {"name", json_string(info.name)},
       {"platform", json_string(info.platform)},
       {"version", json_string(info.version)},
       {"kind", json_string(name_of(info.kind))},
       {"memory", text(info.memory)},
       {"svm", json_string(name_of(info.svm))},
       {"images", text(std::boolalpha, info.images)},
       {"largest-image", text("[", info.largest_image.width, ", ", info.largest_image.height, "]")},
       {"auto-path", json_string(name_of(device.auto_path))},
       {"paths", json_list("{}", device.paths, path_as_json)},
       {"fastest-path", device.fastest ? json_string(name_of(*device.fastest)) : "null"}});
}

}  // namespace

std::string as_text(const Survey& survey) {
  std::string lines;
  for (const DeviceFinding& device : survey.devices) lines += device_as_text(device) + "\n";
  lines += "Optional features in this build:";
  for (const std::string& feature : kFeatures) lines += " " + feature;
  lines += kFeatures.empty() ? " none\n\n" : "\n\n";
  for (const std::string& advice : survey.advice) lines += advice + "\n\n";
  if (!survey.works || !survey.chosen) return lines + "clvideo does not work here as it is set.\n";
  return text(lines, "clvideo works here, on device ", *survey.chosen, ".\n");
}

std::string as_json(const Survey& survey) {
  return json_object({{"works", text(std::boolalpha, survey.works)},
                      {"chosen-device", survey.chosen ? text(*survey.chosen) : "null"},
                      {"devices", json_list("[]", survey.devices, device_as_json)},
                      {"features", json_list("[]", kFeatures, json_string)},
                      {"advice", json_list("[]", survey.advice, json_string)}}) +
         "\n";
}

}  // namespace clvideo::info
