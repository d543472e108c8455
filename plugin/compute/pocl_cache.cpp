#include "compute/pocl_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

namespace clvideo {
namespace {

std::string variable(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

// Without making it: most machines have no PoCL.
bool could_be_written(std::filesystem::path folder) {
  while (access(folder.c_str(), W_OK | X_OK) != 0) {
    if (errno != ENOENT || folder == folder.parent_path()) return false;
    folder = folder.parent_path();
  }
  return true;
}

// PoCL runs the code that it finds there.
bool make_private(const std::string& folder) {
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status {};
  return lstat(folder.c_str(), &status) == 0 && status.st_uid == geteuid() &&
         status.st_mode == (S_IFDIR | S_IRWXU);
}

}  // namespace

void ensure_writable_pocl_cache() {
  if (std::getenv("POCL_CACHE_DIR") != nullptr) return;
  const std::string caches = variable("XDG_CACHE_HOME", variable("HOME", "/tmp") + "/.cache");
  if (could_be_written(caches + "/pocl/kcache")) return;
  std::string folder = variable("TMPDIR", "/tmp") + "/clvideo-pocl-" + std::to_string(geteuid());
  if (!make_private(folder) && mkdtemp(folder.append("-XXXXXX").data()) == nullptr) return;
  setenv("POCL_CACHE_DIR", folder.c_str(), 0);
}

}  // namespace clvideo
