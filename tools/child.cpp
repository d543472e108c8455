#include "child.hpp"

#include <glib.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

#include "base/text.hpp"
#include "pipeline/holders.hpp"

namespace clvideo::info {
namespace {

// Enough for a slow board to build the programs of one element.
constexpr unsigned kDeadlineSeconds = 60;
// Drivers and plugins print to the same stream.
constexpr std::string_view kRecordMark = "clvideo-record\t";

std::vector<Record> records_in(const std::string& output) {
  std::vector<Record> records;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(kRecordMark)) continue;
    std::istringstream fields(line.substr(kRecordMark.size()));
    Record& record = records.emplace_back();
    for (std::string field; std::getline(fields, field, '\t');)
      record.emplace_back(StringPtr(g_strcompress(field.c_str())).get());
  }
  return records;
}

}  // namespace

std::filesystem::path own_program() {
  std::error_code unresolved;
  return std::filesystem::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)),
                                    unresolved);
}

ChildOutput run_child(const std::vector<std::string>& arguments) {
  const std::string program = own_program();
  std::vector<const char*> words{program.c_str()};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  words.push_back(nullptr);

  g_autofree gchar* printed = nullptr;
  g_autoptr(GError) error = nullptr;
  int status = 0;
  if (g_spawn_sync(nullptr, const_cast<char**>(words.data()), nullptr, G_SPAWN_DEFAULT, nullptr,
                   nullptr, &printed, nullptr, &status, &error) == FALSE) {
    return {.mishap = error->message};
  }
  ChildOutput output{records_in(printed)};
  output.hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
  if (output.hung) {
    output.mishap = text("It hung, and was stopped after ", kDeadlineSeconds, " s.");
  } else if (WIFSIGNALED(status)) {
    output.mishap = text("It crashed: ", g_strsignal(WTERMSIG(status)), ".");
  } else if (status != 0) {
    output.mishap = text("It exited with ", WEXITSTATUS(status), ".");
  }
  return output;
}

void start_deadline() {
  alarm(kDeadlineSeconds);
}

void send_record(const Record& record) {
  std::string line = text("\n", kRecordMark);
  for (const std::string& field : record)
    line += text(StringPtr(g_strescape(field.c_str(), nullptr)).get(), "\t");
  std::cout << line + "\n" << std::flush;
  start_deadline();
}

}  // namespace clvideo::info
