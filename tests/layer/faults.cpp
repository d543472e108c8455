// Retaining and releasing never fail: no program could do anything about it.
#include <algorithm>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <span>
#include <thread>
#include <vector>

#include "calls.hpp"
#include "pose.hpp"
#include "stages.hpp"

namespace clvideo::layer {
namespace {

cl_icd_dispatch sound_driver;

class Saboteur {
 public:
  void arm(const Faults& faults) {
    const std::lock_guard lock(mutex_);
    faults_ = faults;
    calls_ = commands_ = 0;
    victim_.clear();
    random_.seed(faults.seed);
    owing_queues_.clear();
    failed_queues_.clear();
  }

  Faults faults() {
    const std::lock_guard lock(mutex_);
    return faults_;
  }

  std::string victim() {
    const std::lock_guard lock(mutex_);
    return victim_;
  }

  bool fails_call(std::string_view name) {
    const std::lock_guard lock(mutex_);
    if (faults_.failing_call == 0 || !applies_to(name)) return false;
    ++calls_;
    return hits(name,
                faults_.lasting ? calls_ >= faults_.failing_call : calls_ == faults_.failing_call);
  }

  // Where failures spread, one with no event fails the next command on its queue, and any fails all
  // later kernels there.
  bool fails_command(std::string_view name, cl_command_queue queue, bool has_event) {
    const std::lock_guard lock(mutex_);
    const bool chosen = applies_to(name) && ++commands_ == faults_.failing_command;
    const bool follows =
        owing_queues_.erase(queue) > 0 ||
        ((faults_.hangs || name == "clEnqueueNDRangeKernel") && failed_queues_.contains(queue));
    if (!hits(name, chosen || follows)) return false;
    if (!faults_.hangs && pose_of(sound_driver, queue).is_unforgiving()) return true;
    failed_queues_.insert(queue);
    if (!has_event) owing_queues_.insert(queue);
    return true;
  }

  std::chrono::microseconds delay_for(std::string_view name) {
    const std::lock_guard lock(mutex_);
    if (!applies_to(name)) return {};
    const auto longest = std::max(faults_.shortest_delay, faults_.longest_delay);
    return std::chrono::microseconds(
        std::uniform_int_distribution(faults_.shortest_delay.count(), longest.count())(random_));
  }

  // The event is kept for good, so that no other gets its address.
  void mark_failed(cl_event event) {
    const std::lock_guard lock(mutex_);
    sound_driver.clRetainEvent(event);
    last_statuses_[event] = faults_.hangs ? CL_SUBMITTED : CL_OUT_OF_RESOURCES;
  }

  // What a query says of a command that has ended.
  cl_int last_status_of(cl_event event) {
    const std::lock_guard lock(mutex_);
    return last_statuses_.contains(event) ? last_statuses_.at(event) : CL_COMPLETE;
  }

 private:
  bool applies_to(std::string_view name) const {
    return name.find(faults_.only) != std::string_view::npos;
  }

  bool hits(std::string_view name, bool chosen) {
    if (chosen && victim_.empty()) victim_ = name;
    return chosen;
  }

  std::mutex mutex_;
  Faults faults_;
  int calls_ = 0;
  int commands_ = 0;
  std::string victim_;
  std::minstd_rand random_;
  std::set<cl_command_queue> owing_queues_;
  std::set<cl_command_queue> failed_queues_;
  std::map<cl_event, cl_int> last_statuses_;
};

void stall(cl_command_queue queue, std::chrono::microseconds delay) {
  if (delay.count() == 0) return;
  cl_context context = nullptr;
  sound_driver.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context,
                                     nullptr);
  cl_event gate = sound_driver.clCreateUserEvent(context, nullptr);
  sound_driver.clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr);
  std::thread([=] {
    std::this_thread::sleep_for(delay);
    sound_driver.clSetUserEventStatus(gate, CL_COMPLETE);
    sound_driver.clReleaseEvent(gate);
  }).detach();
}

// A failed map or unmap still happens, or the driver and the program would disagree about it.
template <bool SkipsWork, typename Next, typename... Rest>
auto run_command(std::string_view name, Next next, cl_command_queue queue, Rest... rest) {
  auto& saboteur = immortal<Saboteur>();
  stall(queue, saboteur.delay_for(name));
  auto* event = argument_of_type<cl_event*>(rest...);
  if (!saboteur.fails_command(name, queue, event != nullptr)) return next(queue, rest...);
  const auto result = [&] {
    if constexpr (SkipsWork) {
      return sound_driver.clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
    } else {
      return next(queue, rest...);
    }
  }();
  if (event != nullptr && succeeded(result)) saboteur.mark_failed(*event);
  return result;
}

template <typename Next, typename... Arguments>
auto run_call(std::string_view name, Next next, Arguments... arguments) {
  if (name == "clFlush") std::this_thread::sleep_for(immortal<Saboteur>().faults().flush_time);
  auto& saboteur = immortal<Saboteur>();
  if (!saboteur.fails_call(name)) return next(arguments...);
  // A device that has gone runs nothing more, but the real one underneath has to be waited for.
  const bool waits = name == "clFinish" || name == "clWaitForEvents";
  if (waits && saboteur.faults().lasting) next(arguments...);
  const bool allocates = name == "clCreateBuffer" || name == "clCreateImage";
  return refuse<decltype(next(arguments...))>(
      allocates ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES, arguments...);
}

void report_failed_events(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clGetEventInfo>(
      table,
      [](auto next, cl_event event, cl_event_info name, size_t room, void* value, size_t* size) {
        const cl_int status = next(event, name, room, value, size);
        if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && value != nullptr &&
            *static_cast<cl_int*>(value) == CL_COMPLETE) {
          *static_cast<cl_int*>(value) = immortal<Saboteur>().last_status_of(event);
        }
        return status;
      });
  intercept<&cl_icd_dispatch::clWaitForEvents>(
      table, [](auto next, cl_uint count, const cl_event* events) {
        const cl_int status = next(count, events);
        const auto failed = [](cl_event event) {
          return immortal<Saboteur>().last_status_of(event) != CL_COMPLETE;
        };
        return std::ranges::any_of(std::span(events, count), failed)
                   ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                   : status;
      });
}

void break_compiler(cl_icd_dispatch& table) {
  intercept<&cl_icd_dispatch::clCreateProgramWithSource>(
      table, [](auto next, cl_context context, cl_uint count, const char** sources,
                const size_t* lengths, cl_int* status) {
        if (!immortal<Saboteur>().faults().broken_compiler)
          return next(context, count, sources, lengths, status);
        const std::string source = std::string("#error ") + kCompilerComplaint + "\n";
        const char* broken = source.c_str();
        return next(context, 1, &broken, nullptr, status);
      });
}

}  // namespace

void add_faults(cl_icd_dispatch& table) {
  sound_driver = table;
  report_failed_events(table);
  break_compiler(table);
#define WORK(call) CLVIDEO_HOOK(table, call, run_command<true>)
#define MAP(call) CLVIDEO_HOOK(table, call, run_command<false>)
#define CALL(call) CLVIDEO_HOOK(table, call, run_call)
  CLVIDEO_WORK_COMMANDS(WORK)
  CLVIDEO_MAP_COMMANDS(MAP)
  CLVIDEO_ALL_CALLS(CALL)
#undef CALL
#undef MAP
#undef WORK
}

void inject_faults(const Faults& faults) {
  immortal<Saboteur>().arm(faults);
}

std::string first_victim() {
  return immortal<Saboteur>().victim();
}

}  // namespace clvideo::layer
