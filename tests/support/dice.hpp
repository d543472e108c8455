#pragma once

#include <gtest/gtest.h>

#include <random>

namespace clvideo::test {

// --gtest_random_seed=N gives other sequences.
inline unsigned sequence_seed() {
  return GTEST_FLAG_GET(random_seed) + 1;
}

class Dice {
 public:
  explicit Dice(unsigned stream) : random_(1000 * sequence_seed() + stream) {}

  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

 private:
  std::mt19937 random_;
};

}  // namespace clvideo::test
