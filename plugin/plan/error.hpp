#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace clvideo {

enum class Failure { no_device, unsupported, settings, bad_frame, no_memory, build, device };

// what() names the cause and the cure; detail() is for the log.
class Error : public std::runtime_error {
 public:
  Error(Failure failure, const std::string& message, std::string detail = {})
      : std::runtime_error(message), failure_(failure), detail_(std::move(detail)) {}

  Failure failure() const { return failure_; }
  const std::string& detail() const { return detail_; }

 private:
  Failure failure_;
  std::string detail_;
};

}  // namespace clvideo
