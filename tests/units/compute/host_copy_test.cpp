#include "compute/host/host_copy.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>

namespace clvideo {
namespace {

TEST(HostCopy, MovesEveryRowAndNothingElseAtAnySizeAndAlignment) {
  constexpr int row_bytes = 2003;
  constexpr size_t from_offset = 5;
  for (const int rows : {1, 7, 2500}) {
    for (const auto [offset, stride] :
         {std::array{0, row_bytes}, {37, row_bytes}, {3, row_bytes + 9}}) {
      const PlaneShape shape{.row_samples = row_bytes, .rows = rows};
      std::vector<std::byte> from(from_offset + shape.row_bytes() * rows);
      for (size_t at = 0; at < from.size(); ++at) from[at] = static_cast<std::byte>(at % 251);
      const PlaneLayout target{shape, static_cast<size_t>(offset), stride};
      std::vector to(offset + target.extent() + 100, std::byte{255});
      std::vector expected = to;
      for (ptrdiff_t row = 0; row < rows; ++row)
        std::copy_n(&from[from_offset + row * row_bytes], row_bytes,
                    &expected[offset + row * stride]);

      copy_planes({{{from.data(), {shape, from_offset, row_bytes}, to.data(), target}}});
      EXPECT_TRUE(to == expected) << rows << " rows at " << offset << ", " << stride << " apart";
    }
  }
}

}  // namespace
}  // namespace clvideo
