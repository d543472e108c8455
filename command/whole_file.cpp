#include "whole_file.hpp"

#include <fcntl.h>
#include <glib.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "base/text.hpp"

namespace clvideo::command {
namespace {

// A job writes two files at most.
std::array<std::atomic<const char*>, 2> drafts;

void replace_draft(const char* old, const char* fresh) {
  for (std::atomic<const char*>& each : drafts) {
    if (each != old) continue;
    each = fresh;
    return;
  }
}

void remove_drafts() {
  for (const char* draft : drafts) {
    if (draft != nullptr) unlink(draft);
  }
}

extern "C" void remove_drafts_and_end(int number) {
  remove_drafts();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void remove_drafts_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGABRT}) {
    // nohup asks for this.
    if (std::signal(number, remove_drafts_and_end) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  // The write then fails, as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // A driver's compiler may end the program by itself, if its cache is on that disk.
  std::atexit(remove_drafts);
}

WholeFile::WholeFile(std::filesystem::path path, bool may_replace)
    : path_(std::move(path)), may_replace_(may_replace) {
  check_free();
  std::error_code error;
  if (path_.has_parent_path()) create_directories(path_.parent_path(), error);
  if (error) fail(error.value());
  std::string name = path_.parent_path() / ".clvideo-XXXXXX";
  descriptor_ = g_mkstemp_full(name.data(), O_RDWR | O_CLOEXEC, 0666);
  if (descriptor_ < 0) fail(errno);
  draft_ = name;
  replace_draft(nullptr, draft_.c_str());
}

WholeFile::~WholeFile() {
  unlink(draft_.c_str());
  replace_draft(draft_.c_str(), nullptr);
  close(descriptor_);
}

void WholeFile::commit() {
  if (fsync(descriptor_) != 0) fail(errno);
  check_free();
  if (std::rename(draft_.c_str(), path_.c_str()) != 0) fail(errno);
}

void WholeFile::check_free() const {
  std::error_code unknown;
  if (!exists(symlink_status(path_, unknown))) return;
  const bool is_file = is_regular_file(path_, unknown);
  if (is_file && may_replace_) return;
  throw std::runtime_error(text('"', path_.string(), "\" exists already. Choose another name",
                                is_file ? ", or replace it with --force." : "."));
}

void WholeFile::fail(int error) const {
  throw std::runtime_error(text('"', path_.string(), "\" cannot be written (", g_strerror(error),
                                "). Check its folder and the room on its disk."));
}

}  // namespace clvideo::command
