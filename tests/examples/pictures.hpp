// What becomes of a recipe's encoded result.
#pragma once

#include <string>

#include "support/image.hpp"

namespace clvideo::test {

// Encoding loses a little everywhere, so this takes the worst mean error of a 16x16 block.
void expect_like(const Image& result, const Image& exact);

// With RECIPE_PICTURES naming a folder, redraws the manual's picture there.
void draw(const std::string& name, const std::string& video = "out.mp4");

}  // namespace clvideo::test
