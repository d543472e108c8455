#include "compute/stores/host_ranges.hpp"

namespace clvideo {

HostRanges::Claim HostRanges::claim(const std::byte* begin, size_t size, size_t budget) {
  {
    const std::lock_guard lock(mutex_);
    const auto after = ends_.lower_bound(begin + size);
    const bool overlaps = after != ends_.begin() && std::less()(begin, std::prev(after)->second);
    if (overlaps || claimed_ + size > budget) return nullptr;
    ends_[begin] = begin + size;
    claimed_ += size;
  }
  return {begin, [this, size](const std::byte* released) {
            const std::lock_guard lock(mutex_);
            ends_.erase(released);
            claimed_ -= size;
          }};
}

}  // namespace clvideo
