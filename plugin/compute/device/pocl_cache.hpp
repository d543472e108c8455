#pragma once

namespace clvideo {

// PoCL offers no device unless it can write its cache, and a service's HOME is often read-only. In
// that case this points POCL_CACHE_DIR, the only way to tell it, at a private temporary folder.
// Call it once, before the first OpenCL call.
void ensure_writable_pocl_cache();

}  // namespace clvideo
