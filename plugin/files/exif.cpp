#include "files/exif.hpp"

#include <array>
#include <optional>

#include "files/file_bytes.hpp"

namespace clvideo {
namespace {

using namespace std::string_view_literals;

// EXIF is laid out as a TIFF file. These find where that begins.
using TiffStart = std::optional<uint64_t>;

constexpr std::string_view kExifPrefix = "Exif\0\0"sv;

// Some writers keep JPEG's prefix in other formats.
uint64_t past_prefix(FileBytes& file, uint64_t at) {
  return file.at(at, kExifPrefix.size()) == kExifPrefix ? at + kExifPrefix.size() : at;
}

TiffStart in_jpeg(FileBytes& file) {
  constexpr uint64_t start_of_scan = 0xffda;
  for (uint64_t at = 2; file.at(at, 1) == "\xff" && file.number(at, 2) != start_of_scan;
       at += 2 + file.number(at + 2, 2)) {
    if (file.number(at, 2) == 0xffe1 && file.at(at + 4, kExifPrefix.size()) == kExifPrefix)
      return past_prefix(file, at + 4);
  }
  return {};
}

TiffStart in_png(FileBytes& file) {
  for (uint64_t at = 8; at < file.size() && file.at(at + 4, 4) != "IEND";
       at += 12 + file.number(at, 4)) {
    if (file.at(at + 4, 4) == "eXIf") return past_prefix(file, at + 8);
  }
  return {};
}

TiffStart in_webp(FileBytes& file) {
  for (uint64_t at = 12; file.number(at, 4) != 0;
       at += 8 + (file.number(at + 4, 4, std::endian::little) + 1) / 2 * 2) {
    if (file.at(at, 4) == "EXIF") return past_prefix(file, at + 8);
  }
  return {};
}

Exif from_tiff(FileBytes& file, uint64_t start) {
  const std::string signature = file.at(start, 4);
  if (signature != "II*\0"sv && signature != "MM\0*"sv) return {};
  const auto number = [&](uint64_t at, size_t count) {
    return file.number(start + at, count,
                       signature[0] == 'I' ? std::endian::little : std::endian::big);
  };
  constexpr uint64_t orientation_tag = 274;
  constexpr std::array orientations{"rotate-0",        "flip-rotate-0",   "rotate-180",
                                    "flip-rotate-180", "flip-rotate-270", "rotate-90",
                                    "flip-rotate-90",  "rotate-270"};
  Exif exif;
  uint64_t entry = number(4, 4) + 2;
  for (uint64_t left = number(entry - 2, 2); left > 0; --left, entry += 12) {
    if (number(entry, 2) != orientation_tag) continue;
    const uint64_t index = number(entry + 8, 2) - 1;
    if (index < orientations.size()) exif.orientation = orientations.at(index);
  }
  // In the other formats, what follows is a thumbnail.
  exif.has_more_pages = start == 0 && number(entry, 4) != 0;
  return exif;
}

}  // namespace

Exif exif_of(const std::filesystem::path& path) {
  FileBytes file(path);
  const TiffStart start = file.number(0, 2) == 0xffd8 ? in_jpeg(file)
                          : file.at(1, 3) == "PNG"    ? in_png(file)
                          : file.at(8, 4) == "WEBP"   ? in_webp(file)
                                                      : 0;
  return start ? from_tiff(file, *start) : Exif{};
}

}  // namespace clvideo
