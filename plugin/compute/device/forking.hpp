// A forked child has a copy of the drivers' state but none of their threads, so it would wait for
// ever on its first command.
#pragma once

namespace clvideo {

// Call it before using a driver. Throws in the child of a process that has called it.
void check_not_forked();
bool is_forked();

}  // namespace clvideo
