#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "compute/lane_queue.hpp"
#include "compute/launch/kernel_choice.hpp"
#include "compute/launch/kernels.hpp"
#include "compute/launch/pass_arguments.hpp"
#include "compute/planes.hpp"
#include "compute/workers.hpp"

namespace clvideo {

// A plane where a kernel can reach it.
struct Binding {
  Kernel::Memory memory;
  PlaneLayout layout;
};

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
  // task's commands must have ended. With `is_hurried`, a worker may be left to pack the arguments,
  // and enqueue_tables() then throws in this one's place.
  std::vector<ProgramKey> prepare(Task task, bool is_hurried);
  bool has_called_worker() const { return packing_ != nullptr; }
  // These two follow each prepare(). The output's planes lie in one memory.
  void enqueue_tables(const cl::CommandQueue& queue, Fence& fence);
  void launch(LaneQueue& queue, std::span<const Binding> input, const Kernel::Memory& output,
              Fence& fence, bool is_followed);

 private:
  struct Launch {
    Kernel* kernel;
    PackedLaunch packed;
  };

  void pack();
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
  Task task_;
  // The task's plan as it fits the device, and its programs. The last may be kWeighProgram.
  std::shared_ptr<const Plan> plan_;
  std::vector<ProgramKey> programs_;
  std::vector<Kernel*> kernel_of_program_;
  std::vector<size_t> program_of_pass_;
  std::vector<Launch> launches_;
  std::optional<Launch> weighing_;
  bool is_packed_ = false;
  bool has_fresh_tables_ = false;
  std::unique_ptr<HeadStart> packing_;  // last, because it uses the rest
};

}  // namespace clvideo
