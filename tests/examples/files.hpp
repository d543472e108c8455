// Files as people have them, and the commands of the manual.
#pragma once

#include <string>

#include "support/image.hpp"

namespace clvideo::test {

// Runs the first shell block after a heading in a page of the repository, in the current folder.
// What it prints goes to printed.txt.
void run_block(const std::string& page, const std::string& heading);
// Its two halves, for a test that changes the block.
std::string block_of(const std::string& page, const std::string& heading);
void run_commands(const std::string& commands);

// Lets clredact find the model that CLVIDEO_TEST_MODEL names, in commands that are run in the
// current folder. False if there is none.
bool install_face_model();

// Tags an MP4's video as one to be shown a quarter turn clockwise.
void tag_quarter_turn(const std::string& file);

std::vector<Image> frames_of(const std::string& file);

// Each makes in.mp4, whose upright picture is dark but for its top right quarter.
struct AwkwardClip {
  const char* name;
  void (*make)();
  double aspect;  // on the screen
};
std::vector<AwkwardClip> awkward_clips();

}  // namespace clvideo::test
