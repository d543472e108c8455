#pragma once

#include <filesystem>

namespace clvideo::command {

// A file that appears whole or not at all, also if a signal ends the program.
class WholeFile {
 public:
  WholeFile(std::filesystem::path path, bool may_replace);
  ~WholeFile();
  WholeFile(const WholeFile&) = delete;
  WholeFile& operator=(const WholeFile&) = delete;

  // Where to write meanwhile.
  const std::filesystem::path& draft() const { return draft_; }
  void commit();

 private:
  void check_free() const;
  [[noreturn]] void fail(int error) const;

  std::filesystem::path path_;
  bool may_replace_;
  std::filesystem::path draft_;
  int descriptor_ = -1;
};

// Call it once, before any thread starts.
void remove_drafts_on_signals();

}  // namespace clvideo::command
