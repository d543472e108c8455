#include "self_test.hpp"

#include <chrono>

#include "base/text.hpp"
#include "child.hpp"
#include "comparison.hpp"
#include "compute/device/opencl.hpp"
#include "gst/clvideo/clvideo.h"

namespace clvideo::info {
namespace {

size_t finding_count() {
  return kMemoryPaths.size() * checks().size();
}

const Check& check_at(size_t index) {
  return checks()[index % checks().size()];
}

MemoryPath path_at(size_t index) {
  return kMemoryPaths.at(index / checks().size());
}

Record record_of(Verdict verdict, const std::string& largest_error, const std::string& reason) {
  return {text(static_cast<int>(verdict)), largest_error, reason};
}

CheckFinding finding_from(size_t index, const Record& record) {
  CheckFinding finding{check_at(index).name, path_at(index), check_at(index).limit,
                       static_cast<Verdict>(std::stoi(record.at(0)))};
  if (!record.at(1).empty()) finding.largest_error = g_ascii_strtod(record[1].c_str(), nullptr);
  finding.reason = record.at(2);
  return finding;
}

Record try_check(const std::string& device, size_t index) {
  try {
    const Comparison outcome = compare(
        check_at(index), text("device=", device, " memory-path=", name_of(path_at(index))), index);
    return record_of(outcome.faults.empty() ? Verdict::works : Verdict::fails,
                     text(outcome.largest_error), outcome.faults);
  } catch (...) {
    const Error error = current_error();
    // Every device has buffers, so nothing excuses a failure there.
    if (error.failure() == Failure::unsupported && path_at(index) != MemoryPath::buffer)
      return record_of(Verdict::unsupported, "", error.what());
    return record_of(Verdict::fails, "",
                     std::string(trimmed(text(error.what(), "\n", error.detail()))));
  }
}

}  // namespace

SelfTest run_self_test(const DeviceFinding& device) {
  const auto start = std::chrono::steady_clock::now();
  SelfTest test;
  std::vector<CheckFinding>& findings = test.findings;
  const auto add = [&](const Record& record) {
    findings.push_back(finding_from(findings.size(), record));
  };
  while (findings.size() < finding_count()) {
    const ChildOutput output = run_child(
        {text("--device=", device.index), text("--", kChecksOption, "=", findings.size())});
    for (const Record& record : output.records) add(record);
    if (findings.size() == finding_count()) break;
    add(record_of(Verdict::fails, "", output.mishap.empty() ? "It ended early." : output.mishap));
    // Each could take as long again.
    while (output.hung && findings.size() % checks().size() != 0)
      add(record_of(Verdict::fails, "", "Not run, because this path hung."));
  }
  test.passed = std::ranges::count(findings, Verdict::fails, &CheckFinding::verdict) == 0;
  test.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return test;
}

void run_checks_as_child(const std::string& device, size_t first) {
  start_deadline();
  // Loading the plugin would bring a second set of the GObject types that this program holds.
  g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
  gst_init(nullptr, nullptr);
  gst_clvideo_register_elements(nullptr);
  for (size_t index = first; index < finding_count(); ++index)
    send_record(try_check(device, index));
}

}  // namespace clvideo::info
