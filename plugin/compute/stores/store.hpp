// Memory for a frame that both the host and a device use, and the order in which they do.
#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>

#include "compute/stores/backing.hpp"
#include "compute/stores/ordering.hpp"

namespace clvideo {

// Safe from any thread. Its states, apart from the commands in flight, which Ordering has:
//
//                 map()             lease()            begin_loan()
//      Mapped <---------- Free ------------> Leased --------------> Lent
//             ----------> |  ^ <------------                          |
//               unmap()   |  |    commit()                            |
//                         |  +----------------------------------------+
//             map_scrap() v                   end_loan()
//                      Scrapped
//
//   Mapped     admits more maps, and leases that read unless the backing is exclusive
//   Leased     holds the lock, so everyone else waits
//   Lent       admits leases that read, if its loans only read; everyone else waits
//   Scrapped   is for good, and every use throws
class Store {
 public:
  // `counters` are told of downloads that a map has to make.
  Store(DevicePtr device, size_t size, std::unique_ptr<Backing> backing,
        std::shared_ptr<Counters> counters = std::make_shared<Counters>());
  ~Store() { ordering_.wait_until_idle(); }
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  const DevicePtr& device() const { return device_; }
  size_t size() const { return size_; }
  bool is_exclusive() const { return backing_->is_exclusive(); }

  // Waits for the device as needed. Throws if the commands that wrote the frame failed.
  std::byte* map(HostAccess access);
  // In place of a map that failed, for a writer who would not notice: memory that nobody reads.
  std::byte* map_scrap();
  bool is_scrapped();
  void unmap() noexcept;
  // Whether the newest pixels are where kernels can read them.
  bool is_on_device();
  bool is_idle();
  // The lane that is writing it, if one may still be.
  QueuePtr writing_queue();

  // Does the slow part of a download beforehand, while no other lock is held.
  void allocate_on_host();
  // Starts to bring the pixels to the host, so that a later map() waits less.
  void prefetch(const cl::CommandQueue& queue, const FencePtr& download, Counters& counters);

  // The right to enqueue commands on the memory.
  class Lease {
   public:
    const Location& location() const { return location_; }
    Store& store() const { return *store_; }
    // For commands that pass the content on: they fail if those that wrote it did.
    void pass_failures_to(Fence& fence) const { store_->ordering_.pass_failures_to(fence); }
    cl_mem external() const { return store_->backing_->external(); }
    // For a lease to overwrite, after allocate_on_host(). Unless commit() follows, the frame must
    // reach nobody.
    Transfer begin_download(Counters& counters);
    // `fence` holds the commands, and their queue has been flushed or they have been promised.
    void commit(const FencePtr& fence) { store_->record(access_, fence); }
    // For commands that someone else will enqueue.
    void begin_loan() { ++store_->loans(access_); }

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

 private:
  std::unique_lock<std::mutex> lock_for_use(bool reads_on_device = false);
  int& loans(DeviceAccess access) { return writes(access) ? write_loans_ : read_loans_; }
  void record(DeviceAccess access, const FencePtr& fence);
  void download(const cl::CommandQueue& queue, const FencePtr& fence, Counters& counters);
  void record_transfer(const cl::CommandQueue& queue, const FencePtr& commands);

  DevicePtr device_;
  size_t size_;
  std::shared_ptr<Counters> counters_;
  std::mutex mutex_;
  std::unique_ptr<Backing> backing_;
  Ordering ordering_;
  std::vector<std::byte> scrap_;
  std::atomic<int> host_users_ = 0;
  int read_loans_ = 0;
  int write_loans_ = 0;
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

}  // namespace clvideo
