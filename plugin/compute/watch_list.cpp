#include "compute/watch_list.hpp"

namespace clvideo {

size_t WatchList::batches() const {
  size_t count = 0;
  for (size_t i = 0; i < watched_.size(); ++i) {
    if (i == 0 || watched_[i].batch != watched_[i - 1].batch) ++count;
  }
  return count;
}

void WatchList::poll() noexcept {
  let_go_of_ended(0);
  if (++turn_ >= watched_.size()) turn_ = 1;
  let_go_of_ended(turn_);
}

void WatchList::let_all_go() noexcept {
  for (const Entry& entry : watched_) entry.commands->let_go();
  watched_.clear();
}

void WatchList::let_go_of_ended(size_t from) noexcept {
  while (from < watched_.size() && watched_[from].commands->poll()) {
    watched_[from].commands->let_go();
    watched_.erase(watched_.begin() + static_cast<std::ptrdiff_t>(from));
  }
}

}  // namespace clvideo
