// Memory for a frame that both the host and a device use, and the order in which they do.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "compute/device.hpp"
#include "compute/fence.hpp"
#include "plan/plane_layout.hpp"

namespace clvideo {

enum class HostAccess { read, write };

enum class DeviceAccess {
  fetch,  // read, from host memory if that is where the pixels are
  read,
  update,
  overwrite
};

struct HostMemory {
  const std::byte* data;
};
struct SvmMemory {
  void* data;
};
struct PlaneImage {
  cl::Image2D image;
  int texel = 1;       // samples in each
  PlaneLayout layout;  // of its copy on the host
};
using PlaneImages = std::vector<PlaneImage>;
using Location = std::variant<HostMemory, SvmMemory, cl::Buffer, PlaneImages>;

// A subclass decides where the bytes live. Its destructor calls wait_until_idle() first.
class Store {
 public:
  Store(DevicePtr device, size_t size) : device_(std::move(device)), size_(size) {}
  virtual ~Store() = default;
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  const DevicePtr& device() const { return device_; }
  size_t size() const { return size_; }

  // Waits for the device as needed. Throws if the commands that wrote the frame failed.
  std::byte* map(HostAccess access);
  // In place of a map that failed, for a writer who would not notice: memory that nobody reads.
  // Every later use of the store throws.
  std::byte* map_scrap();
  bool is_scrapped();
  void unmap() noexcept;
  // Ends all use by the device, for memory that its owner will touch without mapping it.
  // If it throws, the device's view may go stale, so the store is to be discarded.
  void reclaim();
  // Whether the newest pixels are where kernels can read them.
  bool is_on_device();
  bool is_idle();
  // Starts to bring the pixels to the host, so that a later map() waits less.
  FencePtr prefetch(const cl::CommandQueue& queue, std::shared_ptr<Counters> timings,
                    Counters& counters);

  // The right to enqueue commands on the memory. Everyone else waits while it is held.
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a cl::Buffer could, if its release failed
  class Lease {
   public:
    const Location& location() const { return location_; }
    Store& store() const { return *store_; }
    void prefetch(const cl::CommandQueue& queue, Fence& fence, Counters& counters) {
      store_->start_download(queue, fence, counters);
    }
    // `fence` holds the commands, and their queue has been flushed.
    void commit(const FencePtr& fence);
    // For commands that someone else will enqueue: keeps others off until end_loan().
    void begin_loan() { ++store_->loans_; }

   private:
    friend class Store;
    Lease(Store& store, DeviceAccess access, std::unique_lock<std::mutex> lock)
        : store_(&store), lock_(std::move(lock)), access_(access) {}

    Store* store_;
    std::unique_lock<std::mutex> lock_;
    DeviceAccess access_;
    Location location_;
  };

  // Makes `queue` wait for earlier users. Empty if the host has the memory mapped against it.
  std::optional<Lease> lease(const cl::CommandQueue& queue, DeviceAccess access, Fence& fence);
  void end_loan(DeviceAccess access, const FencePtr& fence);

 protected:
  void wait_until_idle() noexcept;
  void wait_for_readers() noexcept;
  // Runs start_download() and waits. If its commands fail, so does every map until an overwrite.
  void download_now(Counters& counters);

  virtual std::byte* to_host(HostAccess access) = 0;
  // Commands that make the memory ready go to `queue`, with their events in `fence`.
  virtual Location to_device(const cl::CommandQueue& queue, DeviceAccess access, Fence& fence) = 0;
  virtual void start_download(const cl::CommandQueue& /*queue*/, Fence& /*fence*/,
                              Counters& /*counters*/) {}
  virtual bool device_is_current() const { return true; }
  virtual bool excludes_device_while_mapped() const { return false; }

 private:
  std::unique_lock<std::mutex> lock_for_use();
  void enqueue_as_writer(const cl::CommandQueue& queue, const FencePtr& commands);
  void order_after(const cl::CommandQueue& queue, bool readers_too);

  DevicePtr device_;
  size_t size_;
  std::mutex mutex_;
  FencePtr writer_;
  std::vector<FencePtr> readers_;
  std::vector<std::byte> scrap_;
  std::atomic<int> host_users_ = 0;
  int loans_ = 0;
  std::condition_variable loan_ended_;
};
using StorePtr = std::shared_ptr<Store>;

class HostMapping {
 public:
  HostMapping(Store& store, HostAccess access) : data_(store.map(access)), store_(&store) {}

  std::byte* data() const { return data_; }

 private:
  struct Unmap {
    void operator()(Store* store) const { store->unmap(); }
  };

  std::byte* data_;
  std::unique_ptr<Store, Unmap> store_;
};

// Row padding is never written, and must not show what the memory held before.
void enqueue_clear(const cl::CommandQueue& queue, const Location& location, size_t size,
                   Fence& fence);
// Stores allocate whole lines, which clearing and Intel's zero-copy buffers both need.
constexpr size_t kStoreGranule = 64;

}  // namespace clvideo
