#pragma once

#include <gst/video/video.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <span>
#include <vector>

#include "benchmark/cases.hpp"
#include "pipeline/holders.hpp"

namespace clvideo::bench {

using Clock = std::chrono::steady_clock;

void fill_with_noise(std::span<uint8_t> bytes, uint64_t seed);

// One pipeline with a queue after it. Each input is mapped and written, and each output mapped and
// read.
class Feeder {
 public:
  Feeder(const Case& what, const Contender& who);
  ~Feeder();
  Feeder(const Feeder&) = delete;
  Feeder& operator=(const Feeder&) = delete;

  // Returns when the frame went in.
  Clock::time_point push();
  // Returns when the last frame had been read.
  Clock::time_point drain();

  void set_on_our_elements(const char* property, gboolean value) const;
  uint64_t sum_of_stats(const char* field) const;
  std::string memory_path() const;
  // Spent on making pictures and masks, which is the source's work.
  Clock::duration time_filling() const { return time_filling_; }

 private:
  struct Entry {
    ObjectPtr<GstPad> pad;
    ObjectPtr<GstBufferPool> pool;
  };

  ObjectPtr<GstBufferPool> pool_for(GstPad* entry, GstCaps* caps);
  BufferPtr next_buffer(GstBufferPool* pool);
  void open_mask_pad(GstElement* regions);
  void move(GstBuffer* buffer);
  void consume(GstBuffer* buffer);
  [[noreturn]] void fail() const;

  Case what_;
  ObjectPtr<GstElement> pipeline_;
  std::vector<GstElement*> ours_;
  std::vector<Entry> entries_;
  ObjectPtr<GstPad> mask_entry_;
  std::vector<BufferPtr> masks_;
  MiniObjectPtr<GstVideoOverlayComposition> subtitle_;
  GstVideoInfo info_{};
  std::vector<std::vector<uint8_t>> application_memory_;
  Clock::duration time_filling_{};
  uint64_t pushed_ = 0;

  std::mutex mutex_;
  std::condition_variable progress_;
  uint64_t consumed_ = 0;
  Clock::time_point last_consumed_;
  unsigned checksum_ = 0;
};

}  // namespace clvideo::bench
