#include "examples/pictures.hpp"

#include "support/harness.hpp"

namespace clvideo::test {

void expect_like(const Image& result, const Image& exact) {
  const Samples& luma = exact.components[0];
  ASSERT_EQ(result.info.width, luma.width);
  ASSERT_EQ(result.info.height, luma.height);
  Samples blocks((luma.width + 15) / 16, (luma.height + 15) / 16);
  for (int y = 0; y < luma.height; ++y) {
    for (int x = 0; x < luma.width; ++x)
      blocks.at(x / 16, y / 16) += std::abs(result.components[0].at(x, y) - luma.at(x, y)) / 256;
  }
  const auto worst = std::ranges::max_element(blocks.values);
  const auto index = worst - blocks.values.begin();
  EXPECT_LT(*worst, 4) << "At " << index % blocks.width * 16 << "," << index / blocks.width * 16;
}

void draw(const std::string& name, const std::string& video) {
  const char* folder = g_getenv("RECIPE_PICTURES");
  if (folder == nullptr) return;
  EXPECT_EQ(Pipeline("filesrc location=" + video +
                     " ! decodebin ! clscale ! video/x-raw,format=I420,colorimetry=1:4:7:1,"
                     "chroma-site=jpeg,width=320,height=180 ! "
                     "imagefreeze num-buffers=1 ! jpegenc quality=92 ! filesink location=" +
                     folder + "/" + name + ".jpg")
                .run(),
            "");
}

}  // namespace clvideo::test
