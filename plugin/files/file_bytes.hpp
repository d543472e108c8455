#pragma once

#include <bit>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace clvideo {

// Reads the fields of a file's headers. What is no regular file counts as empty, and past its end
// are zeros.
class FileBytes {
 public:
  explicit FileBytes(const std::filesystem::path& path) {
    std::error_code error;
    const uintmax_t size = file_size(path, error);
    if (error) return;
    file_.open(path, std::ios::binary);
    size_ = size;
  }

  uint64_t size() const { return size_; }

  std::string at(uint64_t offset, size_t count) {
    std::string bytes(count, '\0');
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(bytes.data(), static_cast<std::streamsize>(count));
    return bytes;
  }

  uint64_t number(uint64_t offset, size_t count, std::endian order = std::endian::big) {
    const std::string bytes = at(offset, count);
    uint64_t value = 0;
    for (size_t i = 0; i < count; ++i)
      value =
          value << 8 | static_cast<uint8_t>(bytes[order == std::endian::big ? i : count - 1 - i]);
    return value;
  }

 private:
  std::ifstream file_;
  uint64_t size_ = 0;
};

}  // namespace clvideo
