#pragma once

#include <filesystem>

namespace clvideo {

// Whether a file ends before its container says that it does. Demuxers take that for the end of the
// stream. It knows MP4, Matroska, AVI, FLV, Ogg and MPEG's two kinds of stream.
bool is_cut_off(const std::filesystem::path& path);

}  // namespace clvideo
