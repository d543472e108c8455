#include "files/cut_off.hpp"

#include <algorithm>
#include <array>

#include "files/file_bytes.hpp"

namespace clvideo {
namespace {

// A container is a row of chunks. Each function down to overruns() gives the length of the chunk at
// `at`, with its header, or 0 if the row ends there: cameras and taggers append data of their own.

uint64_t mp4_box(FileBytes& file, uint64_t at) {
  constexpr std::array types{"ftyp", "styp", "moov", "moof", "mdat", "sidx",
                             "free", "skip", "wide", "uuid", "meta", "emsg"};
  if (std::ranges::count(types, file.at(at + 4, 4)) == 0) return 0;
  const uint64_t size = file.number(at, 4);
  return size == 1 ? file.number(at + 8, 8) : size;
}

uint64_t matroska_element(FileBytes& file, uint64_t at) {
  const auto width_at = [&](uint64_t offset) {
    return 1U + std::countl_zero(static_cast<uint8_t>(file.number(offset, 1)));
  };
  const unsigned id = width_at(at);
  const unsigned width = width_at(at + id);
  if (id > 4 || width > 8) return 0;
  const uint64_t unknown = (uint64_t{1} << 7 * width) - 1;
  const uint64_t size = file.number(at + id, width) & unknown;
  // A live recording states the sizes of its blocks only.
  if (size == unknown) return id + width;
  constexpr uint64_t segment = 0x18538067;
  const bool is_whole_segment =
      file.number(at, id) == segment && at + id + width + size <= file.size();
  return is_whole_segment ? 0 : id + width + size;
}

uint64_t avi_chunk(FileBytes& file, uint64_t at) {
  const uint64_t size = file.number(at + 4, 4, std::endian::little);
  if (file.at(at, 4) != "RIFF" || size == UINT32_MAX) return 0;
  // Some writers count the header too.
  return at + size == file.size() ? size : 8 + size;
}

uint64_t flv_tag(FileBytes& file, uint64_t at) {
  if (at == 0) return file.number(5, 4) + 4;
  const uint64_t type = file.number(at, 1);
  if (type != 8 && type != 9 && type != 18) return 0;
  const uint64_t length = 11 + file.number(at + 1, 3);
  // Some writers leave out the size that follows the last tag.
  return at + length == file.size() ? length : length + 4;
}

uint64_t ogg_page(FileBytes& file, uint64_t at) {
  if (file.at(at, 4) != "OggS") return 0;
  uint64_t length = 27;
  for (const char segment : file.at(at + length, file.number(at + 26, 1)))
    length += 1 + static_cast<uint8_t>(segment);
  return length;
}

uint64_t program_stream_packet(FileBytes& file, uint64_t at) {
  constexpr uint64_t pack = 0x1ba;
  const uint64_t code = file.number(at, 4);
  if (code < pack || code > 0x1ff) return 0;
  if (code > pack) return 6 + file.number(at + 4, 2);
  const bool is_mpeg2 = file.number(at + 4, 1) >> 6 == 1;
  return is_mpeg2 ? 14 + (file.number(at + 13, 1) & 7) : 12;
}

bool overruns(FileBytes& file, uint64_t (*length_at)(FileBytes&, uint64_t)) {
  for (uint64_t at = 0; at < file.size();) {
    const uint64_t length = length_at(file, at);
    if (length == 0 || length > file.size() - at) return length != 0;
    at += length;
  }
  return false;
}

// A transport stream states no length, but comes in whole packets.
bool ends_inside_a_packet(FileBytes& file) {
  for (const auto& [size, sync] : {std::pair(188U, 0U), {192U, 4U}, {204U, 0U}}) {
    bool has_them = true;
    for (uint64_t packet = 0; packet < 5; ++packet)
      has_them = has_them && file.at(packet * size + sync, 1) == "G";
    if (has_them) return file.size() % size != 0;
  }
  return false;
}

}  // namespace

bool is_cut_off(const std::filesystem::path& path) {
  FileBytes file(path);
  if (file.number(0, 4) == 0x1a45dfa3) return overruns(file, matroska_element);
  if (file.at(8, 4) == "AVI ") return overruns(file, avi_chunk);
  if (file.at(0, 3) == "FLV") return overruns(file, flv_tag);
  return overruns(file, mp4_box) || overruns(file, ogg_page) ||
         overruns(file, program_stream_packet) || ends_inside_a_packet(file);
}

}  // namespace clvideo
