#include "plan/pooled_vector.hpp"

#include <gmock/gmock.h>

#include <bit>
#include <thread>

namespace clvideo {
namespace {

TEST(PooledVectors, ReuseTheBlockOfOneOfLikeSize) {
  const auto address_of = [](const PooledVector<char>& items) {
    return std::bit_cast<uintptr_t>(items.data());
  };
  const uintptr_t first = address_of(PooledVector<char>(2049));
  const std::vector<char> would_take_it(4096);
  EXPECT_EQ(address_of(PooledVector<char>(4096)), first);
}

// The sanitizers would see a block that is too small, or one that an ended thread has kept.
TEST(PooledVectors, KeepTheirItemsAtEverySizeAndOutliveTheirThread) {
  std::vector<PooledVector<char>> all;
  std::jthread([&] {
    thread_local PooledVector<char> freed_after_the_pool;
    for (size_t power = 256; power <= 65536; power *= 2) {
      for (const size_t size : {power - 1, power, power + 1}) {
        freed_after_the_pool = PooledVector<char>(size / 8 + 1000, 'x');
        all.emplace_back(size, static_cast<char>(all.size()));
      }
    }
  }).join();
  for (size_t i = 0; i < all.size(); ++i) EXPECT_THAT(all[i], testing::Each(static_cast<char>(i)));
}

}  // namespace
}  // namespace clvideo
