// Any bytes give a LUT whose words are all finite and all there, or an error that names a line.
#include <bit>
#include <cmath>
#include <cstdlib>

#include "tables/lut.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace clvideo;
  const std::string contents(reinterpret_cast<const char*>(data), size);
  // A short run would seldom come upon a whole file by itself.
  for (const std::string& file : {contents, contents + "\nLUT_1D_SIZE 2\n0 0 0\n1 1 1",
                                  "LUT_1D_SIZE 2\n0 0 0\n" + contents}) {
    try {
      const LutPtr lut = parse_cube(file);
      std::vector<uint32_t> words;
      lut->append_words(words);
      const size_t points = lut->cube().points;
      if (words.size() != 16 + 4 * (lut->curve().points + points * points * points)) std::abort();
      for (const uint32_t word : words) {
        if (!std::isfinite(std::bit_cast<float>(word))) std::abort();
      }
    } catch (const Error& error) {
      if (!std::string_view(error.what()).starts_with("Line ")) std::abort();
    }
  }
  return 0;
}
