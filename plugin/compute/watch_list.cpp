#include "compute/watch_list.hpp"

namespace clvideo {

void WatchList::poll() noexcept {
  let_go_of_ended(0);
  if (++turn_ >= watched_.size()) turn_ = 1;
  let_go_of_ended(turn_);
}

void WatchList::let_all_go() noexcept {
  for (Watched* commands : watched_) commands->let_go();
  watched_.clear();
}

void WatchList::let_go_of_ended(size_t from) noexcept {
  while (from < watched_.size() && watched_[from]->poll()) {
    watched_[from]->let_go();
    watched_.erase(watched_.begin() + static_cast<std::ptrdiff_t>(from));
  }
}

}  // namespace clvideo
