#pragma once

#include <algorithm>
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
    if (offset < start_ || offset + count > start_ + window_.size()) {
      // Each seek empties the stream's own buffer, and some files have millions of headers.
      window_.assign(std::max(count, kWindowBytes), '\0');
      start_ = offset;
      file_.clear();
      file_.seekg(static_cast<std::streamoff>(offset));
      file_.read(window_.data(), std::ssize(window_));
    }
    return window_.substr(offset - start_, count);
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
  static constexpr size_t kWindowBytes = 1 << 16;

  std::ifstream file_;
  uint64_t size_ = 0;
  uint64_t start_ = 0;  // of the window
  std::string window_;
};

}  // namespace clvideo
