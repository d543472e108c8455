// The boxes file, a stored format. docs/command.md describes it.
#pragma once

#include <filesystem>

#include "boxes/boxes.hpp"

namespace clvideo::command {

// A mistake is an exception that names its place.
Boxes read_boxes(const std::filesystem::path& file);
void write_boxes(const Boxes& boxes, const std::filesystem::path& file);

}  // namespace clvideo::command
