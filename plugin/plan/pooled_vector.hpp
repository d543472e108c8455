// For the long lists that moving regions need anew on every frame. malloc caches no block over
// 1 KiB and tidies its heap for each, which takes a seventh of such a stream's time.
#pragma once

#include <cstddef>
#include <vector>

namespace clvideo {

// Each thread keeps a few of the blocks that it gives back, whoever took them, until it ends.
// std::pmr's pools would keep for ever what a thread still has out when it ends.
void* take_block(size_t bytes);
void give_block_back(void* block, size_t bytes) noexcept;

template <typename T>
struct PoolAllocator {
  using value_type = T;

  PoolAllocator() = default;
  template <typename Other>
  explicit PoolAllocator(const PoolAllocator<Other>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(take_block(count * sizeof(T))); }
  void deallocate(T* items, size_t count) { give_block_back(items, count * sizeof(T)); }
  bool operator==(const PoolAllocator&) const = default;
};

template <typename T>
using PooledVector = std::vector<T, PoolAllocator<T>>;

}  // namespace clvideo
