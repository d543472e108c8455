// The manual's accuracy limits, as assertions.
#pragma once

#include <gtest/gtest.h>

#include "support/image.hpp"

namespace clvideo::test {

enum class Limit {
  exact,     // the nearest code
  filtered,  // 1 code up to 10 bits, then 1/4096 of the range
  sampler,   // 1.5 codes
  coarse     // 1.5/255 of the range: wide blurs and colour conversion
};

// Also checks that errors are not biased, where there are enough samples to tell.
testing::AssertionResult is_within(Limit limit, const Image& actual, const Image& exact);

}  // namespace clvideo::test
