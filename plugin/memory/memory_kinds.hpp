// The kinds of memory that the elements take and give.
#pragma once

#include <gst/video/video.h>

#include <functional>
#include <optional>
#include <span>

#include "compute/stores/store.hpp"
#include "pipeline/holders.hpp"

namespace clvideo {

// Who wants to use a memory, and how.
struct Importer {
  DevicePtr device;
  MemoryPath path = MemoryPath::buffer;
  GstAllocator* allocator = nullptr;  // its own, which also tells it from other importers
  GstElement* element = nullptr;
  // For frames whose own memory cannot be shared.
  std::shared_ptr<void> input_staging;
  std::shared_ptr<void> output_staging;
};

struct ImportedMemory {
  StorePtr store;
  size_t offset = 0;                // of the memory's first byte
  const std::byte* host = nullptr;  // for a staging copy, if there is no store or it will not serve
  // Set if the memory's owner knows nothing of fences. It has to last until the device is done.
  std::shared_ptr<void> loan;
  bool is_external = false;
  // If set, call it once the device has finished writing. It gives the result to the owner.
  std::function<void()> release;
};

struct PoolRequest {
  GstCaps* caps = nullptr;
  size_t size = 0;
  unsigned buffers = 0;
  GstBufferPool* proposed = nullptr;  // by downstream, if the pool is for the output
};

// There is one of each kind for the whole process, and it is thread-safe.
class MemoryKind {
 public:
  struct Traits {
    const char* feature;
    bool is_on_device = false;  // and so holds only formats that kernels read
    // Another API owns it. It is shared only on that API's GPU, its users wait for no fence of
    // ours, and that API lays its frames out.
    bool is_external = false;
    std::string_view formats;  // if it holds fewer than kernels read
    int in_place_flag = 0;     // makes a map give the address in the other API
  };

  explicit MemoryKind(const Traits& traits) : traits_(traits) {}
  virtual ~MemoryKind() = default;
  MemoryKind(const MemoryKind&) = delete;
  MemoryKind& operator=(const MemoryKind&) = delete;

  const char* feature() const { return traits_.feature; }
  bool is_on_device() const { return traits_.is_on_device; }
  bool is_external() const { return traits_.is_external; }
  std::string_view formats() const { return traits_.formats; }
  int in_place_flag() const { return traits_.in_place_flag; }

  // Takes a memory from its owner, after the owner's own work on it. It is empty for memory of
  // another kind, or that the device cannot share.
  virtual std::optional<ImportedMemory> acquire(GstMemory* memory, Importer& importer,
                                                HostAccess access) const = 0;
  virtual ObjectPtr<GstBufferPool> make_pool(Importer& user, const PoolRequest& request) const = 0;
  // The GPU on which the elements round this one keep such memory, if any do.
  virtual std::optional<PciAddress> gpu_of_neighbours(GstElement* /*element*/) const {
    return std::nullopt;
  }
  // Has a pipeline keep such memory where the application's own libraries work. Throws if it
  // cannot.
  virtual void use_applications_context(GstElement* /*pipeline*/) const {}

 private:
  Traits traits_;
};

// In the order of caps, which begins with system memory.
std::span<const std::reference_wrapper<const MemoryKind>> memory_kinds();
const MemoryKind& system_memory();
const MemoryKind& opencl_memory();
// Null if the features name a memory that is not among memory_kinds().
const MemoryKind* memory_kind_of(const GstCapsFeatures* features);

// The first GPU that any kind of memory reports for the element's neighbours.
std::optional<PciAddress> gpu_of_neighbours(GstElement* element);

// It goes by what the memory is, whatever the caps say. For reading, any that can be mapped counts
// as system memory. For writing, the result may have no store.
ImportedMemory import_memory(GstMemory* memory, Importer& importer, HostAccess access);

}  // namespace clvideo
