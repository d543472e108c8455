#include <algorithm>
#include <chrono>
#include <cstring>
#include <thread>

#include "benchmark/measure.hpp"
#include "compute/device/opencl.hpp"
#include "gst/clvideo/clvideo.hpp"

namespace clvideo::bench {
namespace {

// After a round to warm up.
template <typename Round>
double rounds_per_second(double seconds, const Round& round) {
  round();
  const auto start = std::chrono::steady_clock::now();
  for (int rounds = 1;; ++rounds) {
    round();
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    if (spent.count() >= seconds) return rounds / spent.count();
  }
}

double memory_limit(size_t in, size_t out, double seconds) {
  const size_t threads = std::thread::hardware_concurrency();
  const size_t share = (in + out) / 2 / threads;
  constexpr size_t frames = 4;
  const std::vector<char> from(frames * threads * share, 1);
  std::vector<char> to(from.size());
  return frames * rounds_per_second(seconds, [&] {
           std::vector<std::jthread> copiers;
           for (size_t at = 0; at < from.size(); at += frames * share) {
             copiers.emplace_back([&, at] { std::memcpy(&to[at], &from[at], frames * share); });
           }
         });
}

double bus_limit(const cl::Context& context, size_t in, size_t out, double seconds) {
  struct Slot {
    cl::CommandQueue queue;
    cl::Buffer pinned, input, output;
    char* host;
  };
  std::vector<Slot> slots;
  for (int i = 0; i < 3; ++i) {
    Slot slot{cl::CommandQueue(context), cl::Buffer(context, CL_MEM_ALLOC_HOST_PTR, in + out),
              cl::Buffer(context, CL_MEM_READ_WRITE, in),
              cl::Buffer(context, CL_MEM_READ_WRITE, out)};
    slot.host = static_cast<char*>(
        slot.queue.enqueueMapBuffer(slot.pinned, CL_TRUE, CL_MAP_WRITE, 0, in + out));
    slot.queue.enqueueFillBuffer(slot.output, cl_uchar{1}, 0, out);
    slots.push_back(slot);
  }
  const double rounds = rounds_per_second(seconds, [&] {
    for (const Slot& slot : slots) {
      slot.queue.finish();
      slot.queue.enqueueWriteBuffer(slot.input, CL_FALSE, 0, in, slot.host);
      slot.queue.enqueueReadBuffer(slot.output, CL_FALSE, 0, out, slot.host + in);
      slot.queue.flush();
    }
  });
  for (const Slot& slot : slots) {
    slot.queue.enqueueUnmapMemObject(slot.pinned, slot.host);
    slot.queue.finish();
  }
  return rounds * static_cast<double>(slots.size());
}

}  // namespace

Figures measure_device_copy(const Case& what, double seconds) {
  const gst::clvideo::Context shared;
  const cl::Context context(shared.opencl_context(), true);
  cl::CommandQueue queue(context, CL_QUEUE_PROFILING_ENABLE);
  const cl::Program program(context,
                            "kernel void copy(global const uint4* from, global uint4* to) {"
                            "  to[get_global_id(0)] = from[get_global_id(0)];"
                            "}",
                            true);
  cl::KernelFunctor<cl::Buffer, cl::Buffer> copy(program, "copy");
  const size_t bytes = what.input.bytes();
  constexpr size_t frames = 8;
  std::vector<cl::Buffer> buffers;
  while (buffers.size() < 2 * frames) {
    queue.enqueueFillBuffer(buffers.emplace_back(context, CL_MEM_READ_WRITE, bytes), cl_uchar{1}, 0,
                            bytes);
  }
  std::vector<double> times;
  const cl::EnqueueArgs range(queue, bytes / sizeof(cl_uint4));
  const double rounds = rounds_per_second(seconds / 2, [&] {
    for (size_t frame = 0; frame < frames; ++frame) {
      const cl::Event done = copy(range, buffers[frame], buffers[frames + frame]);
      done.wait();
      const cl_ulong nanoseconds = done.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                   done.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      times.push_back(static_cast<double>(nanoseconds) / 1e3);
    }
  });
  std::ranges::sort(times);
  return {{"fps", rounds * frames}, {"kernel_us", times[times.size() / 2]}};
}

Figures measure_copy_limit(const Case& what, double seconds) {
  const gst::clvideo::Context context;
  cl_bool unified = CL_FALSE;
  cl::Device(context.opencl_device(), true).getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
  const size_t in = what.inputs * what.input.bytes();
  const size_t out = what.outputs * what.output.bytes();
  return {{"fps", unified == CL_TRUE
                      ? memory_limit(in, out, seconds)
                      : bus_limit(cl::Context(context.opencl_context(), true), in, out, seconds)}};
}

}  // namespace clvideo::bench
