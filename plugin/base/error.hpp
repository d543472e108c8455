#pragma once

#include <stdexcept>
#include <string>
#include <utility>

namespace clvideo {

enum class Failure { no_device, unsupported, settings, bad_frame, no_memory, build, device, input };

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

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_broken_invariant(const char* statement) {
  throw std::logic_error(std::string("it does not hold that ") + statement);
}

// Checked in every build, because kernels have no bounds checks of their own. A broken one ends the
// stream with an error, not the process.
inline void invariant(bool holds, const char* statement) {
  if (!holds) throw_broken_invariant(statement);
}

}  // namespace clvideo
