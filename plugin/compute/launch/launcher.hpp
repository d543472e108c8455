#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "compute/launch/kernel_choice.hpp"
#include "compute/launch/kernels.hpp"
#include "compute/launch/pass_arguments.hpp"
#include "compute/planes.hpp"
#include "compute/queues/lane_queue.hpp"

namespace clvideo {

// Runs plans on one queue, with tables and scratch of its own.
class Launcher {
 public:
  Launcher(DevicePtr device, Kernels& kernels) : device_(std::move(device)), kernels_(&kernels) {}

  struct Task {
    std::shared_ptr<const Plan> plan;
    FramePlaces places;
    FrameTypes types;

    bool operator==(const Task&) const = default;
  };
  // Returns the programs that have yet to be built, and does nothing if there are any. The last
  // task's commands must have ended.
  std::vector<ProgramKey> prepare(Task task);
  // These two follow each prepare(). `inputs` has an entry for each plane of each input, and the
  // output's planes lie in one memory. With `is_followed`, a later command will end the fence.
  void enqueue_tables(const cl::CommandQueue& queue, Fence& fence);
  void launch(LaneQueue& queue, std::span<const Kernel::Memory> inputs,
              const Kernel::Memory& output, Fence& fence, bool is_followed);

 private:
  struct Launch {
    Kernel* kernel;
    PackedLaunch packed;
  };

  void pack(const Plan& plan, const FramePlaces& places, std::span<const ProgramKey> programs,
            std::span<const size_t> program_of_pass);
  Kernel::Arguments arguments_of(const Launch& launch) const;
  void enqueue_words(const cl::CommandQueue& queue, cl::Event* done);
  void enqueue_weighing(const cl::CommandQueue& queue, cl::Event* done);
  void make_tables_now();
  void reserve_tables();
  void reserve_scratch(size_t samples);

  DevicePtr device_;
  Kernels* kernels_;
  TablePacker packer_;
  std::vector<uint32_t> arguments_;
  size_t arguments_start_ = 0;
  cl::Buffer tables_;
  size_t table_bytes_ = 0;
  cl::Buffer scratch_;
  size_t scratch_bytes_ = 0;
  std::optional<Task> packed_task_;
  std::vector<Launch> launches_;
  std::optional<Launch> weighing_;
  bool has_fresh_tables_ = false;
};

}  // namespace clvideo
