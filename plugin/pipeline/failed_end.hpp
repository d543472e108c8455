// A source answers an error downstream with an ordinary EOS. This tells that end from a real one.
#pragma once

#include "pipeline/reporter.hpp"

namespace clvideo {

// Marks each EOS that leaves the pad while the reporter has failed. The reporter must outlive the
// pad's streaming.
void mark_failed_ends(GstPad* source, Reporter& reporter);
bool is_failed_end(GstEvent* event);

}  // namespace clvideo
