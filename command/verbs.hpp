// What each verb does with one file. A failure is an exception.
#pragma once

#include "report.hpp"

namespace clvideo::command {

void convert(const Job& job, const Options& options, Report& report);
// False if there was nothing to cover, and so nothing was written.
bool redact(const Job& job, const Options& options, Report& report);
void detect(const Job& job, const Options& options, Report& report);

}  // namespace clvideo::command
