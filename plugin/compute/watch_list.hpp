#pragma once

#include <cstddef>
#include <deque>

namespace clvideo {

// Commands whose end only a poll shows.
class Watched {
 public:
  virtual bool poll() noexcept = 0;
  // The watcher's last call: they have ended, or it is giving up.
  virtual void let_go() noexcept = 0;

 protected:
  Watched() = default;
  Watched(const Watched&) = default;
  Watched& operator=(const Watched&) = default;
  ~Watched() = default;
};

// Polls at a cost that does not grow with the number watched. Not thread-safe.
class WatchList {
 public:
  // What is added until the next call is one batch.
  void begin_batch() { ++batch_; }
  void add(Watched& commands) { watched_.push_back({&commands, batch_}); }
  size_t size() const { return watched_.size(); }
  // Those of which anything is still watched.
  size_t batches() const;
  // Commands mostly end in order, so it asks the oldest. It asks the others in turn too, so that a
  // slow frame hides nobody's end.
  void poll() noexcept;
  void let_all_go() noexcept;

 private:
  struct Entry {
    Watched* commands;
    size_t batch;
  };

  void let_go_of_ended(size_t from) noexcept;

  std::deque<Entry> watched_;
  size_t batch_ = 0;
  size_t turn_ = 0;
};

}  // namespace clvideo
