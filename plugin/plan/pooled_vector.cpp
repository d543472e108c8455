#include "plan/pooled_vector.hpp"

#include <array>
#include <bit>
#include <new>

namespace clvideo {
namespace {

constexpr size_t kSmallestBlock = size_t{1} << 10;
constexpr int kSizes = 6;  // each twice the last
constexpr size_t kLargestBlock = kSmallestBlock << (kSizes - 1);
constexpr size_t kMostKept = 16;

// A thread's other objects may free their vectors after its shelves have gone.
thread_local bool is_thread_ending = false;

struct Shelf {
  ~Shelf() {
    is_thread_ending = true;
    while (count > 0) ::operator delete(blocks.at(--count));
  }

  std::array<void*, kMostKept> blocks{};
  size_t count = 0;
};

bool is_pooled(size_t bytes) {
  return bytes > kSmallestBlock / 2 && bytes <= kLargestBlock;
}

Shelf* shelf_for(size_t bytes) {
  if (!is_pooled(bytes) || is_thread_ending) return nullptr;
  thread_local std::array<Shelf, kSizes> shelves;
  return &shelves.at(std::bit_width((bytes - 1) / kSmallestBlock));
}

}  // namespace

void* take_block(size_t bytes) {
  Shelf* shelf = shelf_for(bytes);
  if (shelf != nullptr && shelf->count > 0) return shelf->blocks.at(--shelf->count);
  return ::operator new(is_pooled(bytes) ? std::bit_ceil(bytes) : bytes);
}

void give_block_back(void* block, size_t bytes) noexcept {
  Shelf* shelf = shelf_for(bytes);
  if (shelf != nullptr && shelf->count < kMostKept) {
    shelf->blocks.at(shelf->count++) = block;
  } else {
    ::operator delete(block);
  }
}

}  // namespace clvideo
