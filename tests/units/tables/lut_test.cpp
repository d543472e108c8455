#include "tables/lut.hpp"

#include <gmock/gmock.h>

#include <regex>

#include "support/cube.hpp"

namespace clvideo {
namespace {

std::vector<uint32_t> words_of_cube(const std::string& contents) {
  std::vector<uint32_t> words;
  parse_cube(contents)->append_words(words);
  return words;
}

TEST(CubeFiles, ReadTheSameHoweverTheyWereSaved) {
  const std::string entries = test::Cube{2}.entries();
  const std::string plain = "LUT_3D_SIZE 2\n" + entries;
  const auto replaced = [&](const char* pattern, const char* by) {
    return std::regex_replace(plain, std::regex(pattern), by);
  };
  for (const std::string& saved :
       {"\xef\xbb\xbf" + replaced("\n", "\r\n"), replaced("\n", "\r"), replaced(" ", "\t \t"),
        replaced("\n", "  # note\n\n "), plain.substr(0, plain.size() - 1), replaced(" 0", " +0"),
        "# Cr\xe9\xe9 par moi\nTITLE \"A # b\"\nlut_3d_size 2\n" + entries,
        "DOMAIN_MAX 1.0 1e0 1.\nLUT_3D_SIZE 2\nDOMAIN_MIN 0 0.0 -0\n" + entries,
        "LUT_3D_SIZE 2\nLUT_3D_INPUT_RANGE 0 1\n" + entries}) {
    EXPECT_EQ(parse_cube(saved)->cube().points, 2);
    const std::vector<uint32_t> words = words_of_cube(saved);
    const std::vector<uint32_t> expected = words_of_cube(plain);
    EXPECT_TRUE(std::ranges::equal(words, expected, [](uint32_t a, uint32_t b) {
      return a == b || (a | b) << 1 == 0;
    })) << saved;
  }
}

TEST(CubeFiles, MayHaveACurveBeforeTheCube) {
  const LutPtr lut = parse_cube("LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE -1 4\nLUT_3D_SIZE 2\n" +
                                test::Cube{3, false}.entries() + test::Cube{2}.entries());
  EXPECT_EQ(std::tuple(lut->curve().points, lut->curve().most[2], lut->cube().points,
                       lut->cube().most[2]),
            std::tuple(3, 4.0F, 2, 1.0F));
}

TEST(CubeFiles, AMistakeIsNamedWithItsLine) {
  using namespace std::string_literals;
  for (const auto& [contents, complaint] : std::vector<std::pair<std::string, const char*>>{
           {"", "Line 1: The file ends with no"},
           {"LUT_1D_SIZE 2\r\n\r\n0 0 0\r\n", "Line 3: The file ends after 1 of its 2"},
           {"LUT_1D_SIZE 2\n0 0 0\n1 1", "Line 3: It needs 3 numbers, and has 2"},
           {"LUT_1D_SIZE 2\n0 0 0\n1 1 1\n1 1 1", "Line 4: There are more than the 2"},
           {"LUT_1D_SIZE 2\n0,5 0 0", "Line 2: There is \"0,5\" where a number"},
           {"LUT_1D_SIZE 2\n0 nan 0", "Line 2: There is \"nan\""},
           {"LUT_1D_SIZE 2\n0 1e99 0", "Line 2: There is \"1e99\""},
           {"LUT_1D_SIZE 2\n0 0 0\nDOMAIN_MAX 2 2 2", "Line 3: There is \"DOMAIN_MAX\" among"},
           {"LUT_3D_SIZE 130", "Line 1: The size has to be a whole number from 2 to 129"},
           {"LUT_1D_SIZE 1", "Line 1: The size"},
           {"LUT_1D_SIZE 2\nLUT_1D_SIZE 3", "Line 2: \"LUT_1D_SIZE\" comes twice"},
           {"0 0 0", "Line 1: A colour comes before"},
           {"LUT_1D_SIZE 2\nDOMAIN_MAX 1 0 1\n0 0 0", "Line 3: The domain"},
           {"LUT_IN_VIDEO_RANGE", "Line 1: There is \"LUT_IN_VIDEO_RANGE\" where a keyword"},
           {"\xff\xfeL\0U\0T\0"s, "Line 1: There is something that is not plain UTF-8"}}) {
    EXPECT_THAT([&contents = contents] { parse_cube(contents); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(complaint)));
  }
}

}  // namespace
}  // namespace clvideo
