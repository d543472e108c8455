#pragma once

#include <deque>
#include <memory>
#include <mutex>
#include <span>

#include "compute/launch/launcher.hpp"
#include "compute/uploader.hpp"

namespace clvideo {

// Runs one element's frames on a device without waiting for them.
//
// Frames take turns on a few lanes. A lane is an in-order queue with its own upload target, tables
// and scratch, so lanes overlap one another, need no events between them, and bound the work in
// flight. After any exception the executor is to be discarded.
//
// Locks are taken in this order, and any may be skipped:
//   1. the lock of a borrowed GstMemory
//   2. the inputs' stores, by address, and then the output's, which nobody else has yet
//   3. the device's submission mutex, under which nothing pins, builds or waits for the device
//   4. a fence, and then those that it depends on
// Every other lock is the last that its holder takes. A program is built under its own alone.
class Executor {
 public:
  struct Settings {
    MemoryPath path = MemoryPath::automatic;
    bool profile = false;

    bool operator==(const Settings&) const = default;
  };

  struct Transfers {
    MemoryPath path;
    // The output starts for the host as soon as it is made.
    bool download = false;
    // The caller is going to wait until the inputs have been read.
    bool are_inputs_awaited = false;
    // Plans of any inputs, or of none, then share their programs. They read no images.
    bool inputs_vary = false;
  };

  Executor(DevicePtr device, Settings settings, std::shared_ptr<Counters> counters);
  ~Executor();
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;

  const DevicePtr& device() const { return device_; }
  // How many frames of this size are in flight at most.
  size_t lanes_for(size_t frame_bytes) const;
  // The path for frames in general, and the one for frames of these planes, which may not fit it.
  MemoryPath path() const { return path_; }
  MemoryPath path_for(std::span<const PlaneShape> shapes) const;

  // Builds the programs that these plans need on such frames, whether or not they come as images.
  // With no `inputs`, they are for plans whose inputs vary.
  void build(std::span<const Plan> plans, std::span<const std::vector<PlaneShape>> inputs,
             std::span<const PlaneShape> output);
  // `output` lies in one store. An input on the host is uploaded for each run, so copy one that
  // several runs will read to the device first. Returns what ends when the inputs have been read,
  // or null if they were copied and so are free already.
  FencePtr run(const std::shared_ptr<const Plan>& plan, std::vector<Planes> inputs,
               const Planes& output, const Transfers& transfers);
  void download(Store& store);
  // Throws if a frame has failed. It does not wait.
  void check();
  // Waits for every frame, and throws if one failed.
  void drain();
  // The same, but for any thread, and silent.
  void wait() noexcept;

 private:
  struct Lane {
    QueuePtr own_queue;
    Uploader uploader;
    Launcher launcher;
    FencePtr last_frame;
    QueuePtr queue;  // of that frame
  };

  // What is left to do once a frame's memory has been claimed.
  struct Submission {
    std::vector<Uploader::Upload> uploads;
    std::vector<Kernel::Memory> inputs;
    Kernel::Memory output;
    std::vector<cl_mem> external;
    Transfer download;
    FencePtr upload_fence;
    bool is_upload_awaited;
    FencePtr frame_fence;
  };

  FrameTypes types_of(std::span<const PlaneShape> first_input, size_t inputs,
                      std::span<const PlaneShape> output, bool has_images) const;
  Lane& next_lane(size_t frame_bytes);
  QueuePtr queue_for(const Lane& lane, std::span<const Planes> inputs) const;
  void submit(Lane& lane, Submission submission);
  void enqueue(Lane& lane, const Submission& submission);
  Uploader::Claimed claim_and_prepare(Lane& lane, const std::shared_ptr<const Plan>& plan,
                                      std::vector<Planes> inputs, const Planes& output,
                                      const Transfers& transfers, Fence& fence);
  void set_last_frame(Lane& lane, FencePtr frame);
  std::shared_ptr<Counters> timings() const { return settings_.profile ? counters_ : nullptr; }

  DevicePtr device_;
  Settings settings_;
  MemoryPath path_;
  std::shared_ptr<Counters> counters_;
  // Memory across a bus needs no map or unmap, so a frame's commands can be enqueued later.
  bool is_across_bus_;
  Kernels kernels_;
  std::deque<Lane> lanes_;
  size_t turn_ = 0;

  std::mutex last_frames_mutex_;
};

}  // namespace clvideo
