#include "report.hpp"

#include <array>
#include <iomanip>

#include "base/text.hpp"
#include "pipeline/holders.hpp"
#include "trials.hpp"

namespace clvideo::info {
namespace {

// The meson options that this build has.
const std::vector<std::string> kFeatures{
#ifdef CLVIDEO_HAS_CUDA
    "cuda",
#endif
#ifdef CLVIDEO_HAS_ANALYTICS
    "analytics",
#endif
#ifdef CLVIDEO_HAS_YUNET
    "yunet",
#endif
};

const char* word_for(Verdict verdict) {
  return std::array{"works", "fails", "unsupported"}.at(static_cast<size_t>(verdict));
}

const char* word_for(PluginStatus status) {
  return std::array{"found", "missing", "other", "broken", "not-built"}.at(
      static_cast<size_t>(status));
}

std::vector<std::string> all_advice(const Report& report) {
  std::vector<std::string> advice = report.survey.advice;
  if (report.self_test && !report.self_test->passed && !report.self_test->findings.empty()) {
    advice.emplace_back(
        "Please paste all of this into a bug report. Meanwhile, set memory-path to one that "
        "passes every check, or choose another device with GST_CLVIDEO_DEVICE.");
  }
  if (!report.plugin.advice.empty()) advice.push_back(report.plugin.advice);
  return advice;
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

std::string check_as_cell(const CheckFinding& finding) {
  std::string word = finding.verdict == Verdict::fails ? "FAILS" : word_for(finding.verdict);
  if (!finding.largest_error) return word;
  return text(word, " ", std::fixed, std::setprecision(2), *finding.largest_error);
}

std::string self_test_as_text(const SelfTest& test) {
  const auto row = [](const std::string& name, const std::string& limit, const auto& cell_for) {
    std::string line = text("   ", std::left, std::setw(22), name, std::setw(7), limit);
    for (size_t path = 0; path < kMemoryPaths.size(); ++path)
      line += text(std::left, std::setw(path + 1 < kMemoryPaths.size() ? 14 : 0), cell_for(path));
    return line + "\n";
  };
  std::string lines = text("Self-test, in ", one_decimal(test.seconds),
                           " s, with the largest distance from the exact result in codes:\n");
  lines += row("check", "limit", [](size_t path) { return name_of(kMemoryPaths.at(path)); });
  const size_t rows = test.findings.size() / kMemoryPaths.size();
  for (size_t check = 0; check < rows; ++check) {
    lines += row(test.findings[check].name, one_decimal(test.findings[check].limit),
                 [&](size_t path) { return check_as_cell(test.findings[path * rows + check]); });
  }
  std::string last_reason;
  for (const CheckFinding& finding : test.findings) {
    // A path that the device lacks gives one reason for every check.
    if (finding.reason.empty() || finding.reason == std::exchange(last_reason, finding.reason))
      continue;
    lines += text("   ", name_of(finding.path), ", ", finding.name, ": ", finding.reason, "\n");
  }
  return lines + "\n";
}

std::string verdict_as_text(const Report& report) {
  const Survey& survey = report.survey;
  if (!survey.works || !survey.chosen) return "clvideo does not work here as it is set.";
  if (report.self_test && !report.self_test->passed)
    return text("clvideo fails its self-test on device ", *survey.chosen, ".");
  if (!report.plugin.advice.empty())
    return text("Device ", *survey.chosen, " works, but GStreamer does not load this clvideo.");
  return text("clvideo works here, on device ", *survey.chosen, ".");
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

std::string json_string_or_null(const std::string& raw) {
  return raw.empty() ? "null" : json_string(raw);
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
                      {"reason", json_string_or_null(finding.reason)},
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

std::string plugin_as_json(const PluginFinding& plugin) {
  return json_object({{"status", json_string(word_for(plugin.status))},
                      {"own-file", json_string_or_null(plugin.own_file)},
                      {"found-file", json_string_or_null(plugin.found_file)}});
}

std::string check_as_json(const CheckFinding& finding) {
  return json_object(
      {{"name", json_string(finding.name)},
       {"path", json_string(name_of(finding.path))},
       {"status", json_string(word_for(finding.verdict))},
       {"largest-error", finding.largest_error ? text(*finding.largest_error) : "null"},
       {"limit", text(finding.limit)},
       {"reason", json_string_or_null(finding.reason)}});
}

std::string self_test_as_json(const SelfTest& test, const Circumstances& circumstances) {
  Circumstances facts;
  for (const auto& [name, value] : circumstances) facts.emplace_back(name, json_string(value));
  return json_object({{"passed", text(std::boolalpha, test.passed)},
                      {"seconds", one_decimal(test.seconds)},
                      {"circumstances", json_object(facts)},
                      {"checks", json_list("[]", test.findings, check_as_json)}});
}

}  // namespace

std::string as_text(const Report& report) {
  std::string lines;
  for (const DeviceFinding& device : report.survey.devices) lines += device_as_text(device) + "\n";
  if (report.self_test && !report.self_test->findings.empty())
    lines += self_test_as_text(*report.self_test);
  for (const auto& [name, value] : report.circumstances) lines += text(name, ": ", value, "\n");
  if (!report.circumstances.empty()) lines += "\n";
  lines += "Optional features in this build:";
  for (const std::string& feature : kFeatures) lines += " " + feature;
  lines += kFeatures.empty() ? " none\n" : "\n";
  if (report.plugin.status == PluginStatus::found)
    lines += text("GStreamer finds this plugin: ", report.plugin.found_file, "\n");
  if (report.plugin.status == PluginStatus::not_built)
    lines += "This static build has no plugin for GStreamer to find.\n";
  for (const std::string& advice : all_advice(report)) lines += text("\n", advice, "\n");
  return text(lines, "\n", verdict_as_text(report), "\n");
}

std::string as_json(const Report& report) {
  const Survey& survey = report.survey;
  return json_object({{"works", text(std::boolalpha, survey.works)},
                      {"chosen-device", survey.chosen ? text(*survey.chosen) : "null"},
                      {"devices", json_list("[]", survey.devices, device_as_json)},
                      {"features", json_list("[]", kFeatures, json_string)},
                      {"plugin", plugin_as_json(report.plugin)},
                      {"self-test", report.self_test
                                        ? self_test_as_json(*report.self_test, report.circumstances)
                                        : "null"},
                      {"advice", json_list("[]", all_advice(report), json_string)}}) +
         "\n";
}

}  // namespace clvideo::info
