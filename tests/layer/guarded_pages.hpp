#pragma once

#include <cstddef>

namespace clvideo::layer {

// Memory at two addresses. Touching the front while it is closed aborts; the back is always open.
class GuardedPages {
 public:
  explicit GuardedPages(size_t size);
  ~GuardedPages();
  GuardedPages(const GuardedPages&) = delete;
  GuardedPages& operator=(const GuardedPages&) = delete;

  std::byte* front() const { return front_; }
  std::byte* back() const { return back_; }
  void open(bool writable) const;
  void close() const;

 private:
  size_t size_;
  std::byte* front_;
  std::byte* back_;
};

}  // namespace clvideo::layer
