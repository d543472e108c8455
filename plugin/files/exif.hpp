#pragma once

#include <filesystem>

namespace clvideo {

struct Exif {
  // As GStreamer's image-orientation tag spells it, or null.
  const char* orientation = nullptr;
  bool has_more_pages = false;  // only in a TIFF
};

// Of a JPEG, PNG, WebP or TIFF. Decoders pass on that of only some of them.
Exif exif_of(const std::filesystem::path& path);

}  // namespace clvideo
