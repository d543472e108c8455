// The check that the other tests rest on has to be able to fail.
#include "support/accuracy.hpp"

#include "support/reference.hpp"

namespace clvideo::test {
namespace {

Image flat_rgba(double color, double alpha) {
  return {raw_caps("RGBA", 8, 8),
          [&](int component, int, int) { return component == 3 ? alpha : color; }};
}

TEST(Accuracy, SeesColourUnderTransparency) {
  for (const bool premultiply : {true, false}) {
    const Image exact = exact_blur(flat_rgba(100, 0), {.premultiply = premultiply});
    EXPECT_TRUE(is_within(Limit::filtered, flat_rgba(100, 0), exact));
    EXPECT_FALSE(is_within(Limit::filtered, flat_rgba(102, 0), exact));
  }
}

TEST(Accuracy, ForgivesFaintColourOnlyWhereAlphaWeighedIt) {
  EXPECT_TRUE(is_within(Limit::filtered, flat_rgba(110, 5), exact_blur(flat_rgba(100, 5), {})));
  EXPECT_FALSE(is_within(Limit::filtered, flat_rgba(110, 5), flat_rgba(100, 5)));
  EXPECT_FALSE(is_within(Limit::filtered, flat_rgba(110, 50), exact_blur(flat_rgba(100, 50), {})));
}

}  // namespace
}  // namespace clvideo::test
