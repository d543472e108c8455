// clvideo: converts and redacts files. FFmpeg's libraries read and write them, and the elements
// filter their pictures.
#include <clocale>

#include "gst/clvideo/clvideo.h"
#include "pipeline/holders.hpp"
#include "tools/places.h"
#include "verbs.hpp"
#include "whole_file.hpp"

namespace clvideo::command {
namespace {

enum Exit { kDone, kFailed, kUsage, kNothingToCover };

// The program works under any prefix, whether GStreamer looks there or not.
void load_elements(const Options& options) {
  gst_init(nullptr, nullptr);
  gst_clvideo_register_elements(nullptr);
  if (options.verb == Verb::convert ||
      ObjectPtr<GstElementFactory>(gst_element_factory_find("clyunet")))
    return;
  const fs::path plugin = fs::path(clvideo_libdir) / "gstreamer-1.0/libgstclvideoyunet.so";
  const ObjectPtr<GstPlugin> loaded(gst_plugin_load_file(plugin.c_str(), nullptr));
}

void run(const Job& job, const Options& options, Report& report) {
  try {
    if (options.verb == Verb::convert) convert(job, options, report);
    if (options.verb == Verb::detect) detect(job, options, report);
    if (options.verb == Verb::redact && !redact(job, options, report)) {
      return report.end(Status::empty,
                        "There is nothing to cover in it, so it was not written. If that is right, "
                        "add --allow-empty.");
    }
    report.end(Status::done);
  } catch (const std::bad_alloc&) {
    report.end(Status::failed,
               "Memory has run out. Close other programs, or choose a smaller size.");
  } catch (const std::exception& error) {
    report.end(Status::failed, error.what());
  }
}

Exit run_all(const Options& options) {
  const Jobs jobs = list_jobs(options);
  for (const fs::path& file : jobs.not_videos) {
    if (!options.quiet) complain(file.string() + ": Left out, because it is not named as a video.");
  }
  load_elements(options);
  std::vector<Report> reports;
  reports.reserve(jobs.all.size());
  for (const Job& job : jobs.all) run(job, options, reports.emplace_back(job, options.quiet));
  if (options.json) Report::print_json(reports, jobs);
  if (std::ranges::count(reports, Status::failed, &Report::status) > 0) return kFailed;
  return std::ranges::count(reports, Status::empty, &Report::status) > 0 ? kNothingToCover : kDone;
}

}  // namespace
}  // namespace clvideo::command

int main(int argc, char** argv) {
  using namespace clvideo::command;
  std::setlocale(LC_CTYPE, "");
  remove_drafts_on_signals();
  capture_av_log();
  try {
    return run_all(parse_options({argv + 1, argv + argc}));
  } catch (const UsageError& error) {
    complain(error.what());
    return kUsage;
  } catch (const std::exception& error) {
    complain(error.what());
    return kFailed;
  }
}
