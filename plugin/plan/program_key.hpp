#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plan/plan.hpp"

namespace clvideo {

// Names a program by what it is built from: an operation's kernels and the values of their macros.
// Those are types and layouts only. Sizes and sigma are arguments, so an animation builds nothing.
class ProgramKey {
 public:
  // The device has macros of its own to add.
  explicit ProgramKey(const Pass& pass);
  void define(const char* macro, int value) { macros_.emplace_back(macro, value); }

  std::string_view operation() const { return operation_; }
  std::string options() const;
  bool operator==(const ProgramKey&) const = default;

  struct Hash {
    size_t operator()(const ProgramKey& key) const;
  };

 private:
  std::string_view operation_;
  // Each name is one literal in the source, so keys compare as numbers.
  std::vector<std::pair<const char*, int>> macros_;
};

}  // namespace clvideo
