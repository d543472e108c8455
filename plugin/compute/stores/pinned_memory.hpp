// Host memory that the bus can reach at full speed.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "compute/opencl.hpp"

namespace clvideo {

class Device;

// A host buffer that stays mapped.
class PinnedMemory {
 public:
  // Pins `host` where it lies or, given none, allocates.
  PinnedMemory(std::shared_ptr<Device> device, size_t size, std::byte* host = nullptr);
  ~PinnedMemory();
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;

  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  std::shared_ptr<Device> device_;
  size_t size_;
  cl::Buffer buffer_;
  std::byte* data_ = nullptr;
};

// Pinned memory that its owner can hand in while it holds nothing of worth. When it next needs any,
// it gets the block of that size that was handed in last, whoever had it. Downloads thus go to a
// few blocks however many frames wait for their turn, and the bus is faster for that.
class ExchangeableBlock {
 public:
  // A device has one. It holds a block for each owner who is without, so taking one never pins.
  class Exchange {
    friend class ExchangeableBlock;
    std::mutex mutex_;
    std::vector<std::unique_ptr<PinnedMemory>> blocks_;
  };

  // `device` must outlive it.
  ExchangeableBlock(const std::shared_ptr<Device>& device, size_t size);
  // Takes a block, so that one is freed.
  ~ExchangeableBlock() { data(); }
  ExchangeableBlock(const ExchangeableBlock&) = delete;
  ExchangeableBlock& operator=(const ExchangeableBlock&) = delete;

  // Safe from any thread, and the same until the next hand_in(). After that the bytes may be
  // another stream's picture, and all of them are to be overwritten before anyone reads them.
  std::byte* data() noexcept;
  // Neither the host nor a command may be using it.
  void hand_in();

 private:
  Exchange& exchange_;
  size_t size_;
  std::unique_ptr<PinnedMemory> block_;
  std::atomic<std::byte*> data_;  // so that maps and uploads take no lock
};

}  // namespace clvideo
