// What the command says of each file: on standard error as it goes, and as JSON at the end.
#pragma once

#include "jobs.hpp"

namespace clvideo::command {

enum class Status { done, failed, empty };

class Report {
 public:
  Report(Job job, bool is_quiet) : job_(std::move(job)), is_quiet_(is_quiet) {}

  // For a second pass over the file, of which nothing else matters.
  Report only_progress() const;
  // `what` is a noun, such as "the chapters".
  void leave_out(const std::string& what);
  void warn(const std::string& message);
  void show_progress(const char* activity, double share);
  void add_count(const std::string& name, uint64_t count) { counts_[name] += count; }
  uint64_t count(const std::string& name) { return counts_[name]; }
  void end(Status status, const std::string& reason = "");
  Status status() const { return status_; }

  static void print_json(const std::vector<Report>& reports, const Jobs& jobs);

 private:
  using Clock = std::chrono::steady_clock;

  void say(const std::string& message);

  Job job_;
  bool is_quiet_;
  bool is_aside_ = false;
  Status status_ = Status::done;
  std::string reason_;
  std::vector<std::string> left_out_;
  std::vector<std::string> warnings_;
  std::map<std::string, uint64_t> counts_;
  std::string activity_;  // while its progress is on the screen
  Clock::time_point began_;
  Clock::time_point shown_;
};

// One line on standard error, in which a name cannot pose as a terminal's commands.
void complain(const std::string& message);

}  // namespace clvideo::command
