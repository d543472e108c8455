#include "report.hpp"

#include <json-glib/json-glib.h>
#include <unistd.h>

#include <iomanip>
#include <iostream>
#include <utility>

#include "base/text.hpp"
#include "pipeline/holders.hpp"

namespace clvideo::command {
namespace {

constexpr const char* kClearLine = "\r\033[K";

bool shows_progress() {
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  return is_terminal;
}

std::string printable(std::string words) {
  std::ranges::replace_if(
      words, [](unsigned char letter) { return letter < ' ' && letter != '\n'; }, '?');
  return words;
}

void add_text(JsonBuilder* json, const std::string& words) {
  json_builder_add_string_value(json, StringPtr(g_utf8_make_valid(words.c_str(), -1)).get());
}

template <typename List>
void add_list(JsonBuilder* json, const char* name, const List& list) {
  json_builder_begin_array(json_builder_set_member_name(json, name));
  for (const auto& each : list) add_text(json, each);
  json_builder_end_array(json);
}

}  // namespace

void complain(const std::string& message) {
  std::cerr << (shows_progress() ? kClearLine : "") << "clvideo: " << printable(message) << '\n';
}

void Report::say(const std::string& message) {
  complain(job_.input.string() + ": " + message);
}

Report Report::only_progress() const {
  Report aside(job_, is_quiet_);
  aside.is_aside_ = true;
  return aside;
}

void Report::leave_out(const std::string& what) {
  if (is_aside_ || std::ranges::count(left_out_, what) > 0) return;
  left_out_.push_back(what);
  if (!is_quiet_) say("Left out: " + what + '.');
}

void Report::warn(const std::string& message) {
  warnings_.push_back(message);
  say(message);
}

void Report::show_progress(const char* activity, double share) {
  if (is_quiet_ || !shows_progress()) return;
  const Clock::time_point now = Clock::now();
  if (std::exchange(activity_, activity) != activity) began_ = now;
  if (now - shown_ < std::chrono::milliseconds(200)) return;
  shown_ = now;
  share = share > 0 ? std::min(share, 1.0) : 0;
  std::cerr << kClearLine << activity << ' '
            << printable(job_.input.filename().string().substr(0, 40)) << ": "
            << static_cast<int>(100 * share) << '%';
  if (share == 0) return;
  const auto left = std::lround(seconds_of(now - began_) * (1 - share) / share);
  std::cerr << text(", ", left / 60, ':', std::setw(2), std::setfill('0'), left % 60, " left");
}

void Report::end(Status status, const std::string& reason) {
  status_ = status;
  reason_ = reason;
  if (status != Status::done) return say(reason);
  if (!is_quiet_ && shows_progress()) say(text("Wrote \"", job_.output.string(), "\"."));
}

void Report::print_json(const std::vector<Report>& reports, const Jobs& jobs) {
  g_autoptr(JsonBuilder) json = json_builder_new();
  const auto member = [&](const std::string& name) {
    return json_builder_set_member_name(json, name.c_str());
  };
  json_builder_begin_object(json);
  json_builder_begin_array(member("files"));
  for (const Report& each : reports) {
    json_builder_begin_object(json);
    add_text(member("input"), each.job_.input);
    add_text(member("output"), each.job_.output);
    add_text(member("status"), std::array{"done", "failed", "empty"}.at(int(each.status_)));
    if (each.status_ != Status::done) add_text(member("error"), each.reason_);
    for (const auto& [name, count] : each.counts_)
      json_builder_add_int_value(member(name), static_cast<gint64>(count));
    add_list(json, "left-out", each.left_out_);
    add_list(json, "warnings", each.warnings_);
    json_builder_end_object(json);
  }
  json_builder_end_array(json);
  add_list(json, "not-videos", jobs.not_videos);
  json_builder_end_object(json);
  g_autoptr(JsonNode) root = json_builder_get_root(json);
  std::cout << StringPtr(json_to_string(root, TRUE)).get() << '\n';
}

}  // namespace clvideo::command
