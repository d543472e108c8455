// Work done by a second process of this program, so that a crash or a hang there can be reported.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace clvideo::info {

using Record = std::vector<std::string>;

struct ChildOutput {
  std::vector<Record> records;
  std::string mishap;  // how it ended, unless that was well
  bool hung = false;
};

std::filesystem::path own_program();
ChildOutput run_child(const std::vector<std::string>& arguments);

// For the child. It is ended if it does not send the next record in time.
void start_deadline();
void send_record(const Record& record);

}  // namespace clvideo::info
