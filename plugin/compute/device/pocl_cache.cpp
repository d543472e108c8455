#include "compute/device/pocl_cache.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace clvideo {
namespace {

std::string variable(const char* name, const std::string& fallback) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : fallback;
}

// The loader cannot be asked, because it starts every driver to answer.
bool is_pocl_registered() {
  std::string drivers =
      variable("OCL_ICD_VENDORS", variable("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors"));
  std::error_code is_no_folder;
  for (const auto& file : std::filesystem::directory_iterator(drivers, is_no_folder)) {
    std::string library;
    std::getline(std::ifstream(file.path()), library);
    drivers += library;
  }
  return (drivers + variable("OCL_ICD_FILENAMES", "")).find("pocl") != std::string::npos;
}

// setenv() may free the list that another thread's getenv() is reading. This leaves that list be.
void add_to_environment(const std::string& assignment) {
  static auto& own = *new std::string(assignment);
  static auto& list = *new std::vector<char*>{own.data()};
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry)
    list.push_back(*entry);
  list.push_back(nullptr);
  __atomic_store_n(&environ, list.data(), __ATOMIC_RELEASE);
}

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
  if (could_be_written(caches + "/pocl/kcache") || !is_pocl_registered()) return;
  std::string folder = variable("TMPDIR", "/tmp") + "/clvideo-pocl-" + std::to_string(geteuid());
  if (!make_private(folder) && mkdtemp(folder.append("-XXXXXX").data()) == nullptr) return;
  add_to_environment("POCL_CACHE_DIR=" + folder);
}

}  // namespace clvideo
