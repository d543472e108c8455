// Downloads that are promised first and enqueued later, as on a discrete GPU.
#include <gmock/gmock.h>

#include "base/error.hpp"
#include "compute/queues/lane_queue.hpp"
#include "compute/stores/stores.hpp"

namespace clvideo {
namespace {

class Downloads : public testing::Test {
 protected:
  struct Promised {
    FencePtr fence;
    Transfer transfer;
  };

  StorePtr mirrored_store() const { return make_store(device_, MemoryPath::image, 256, counters_); }

  static std::span<const std::byte> bytes_of(const StorePtr& store) {
    return {HostMapping(*store, HostAccess::read).data(), store->size()};
  }

  Promised paint(const StorePtr& store, uint8_t code) const {
    const auto fence = std::make_shared<Fence>(*device_);
    fence->promise(queue_);
    store->allocate_on_host();
    Store::Lease lease = store->lease(*queue_, DeviceAccess::overwrite, *fence).value();
    queue_->enqueueFillBuffer(cl::Buffer(std::get<cl_mem>(lease.location()), true), code, 0,
                              store->size());
    Transfer transfer = lease.begin_download(*counters_);
    lease.commit(fence);
    return {fence, std::move(transfer)};
  }

  void enqueue(const Promised& download) const {
    download.transfer(*queue_, *download.fence);
    queue_->flush();
    download.fence->fulfil();
  }

  void finish() const { queue_->finish(); }

 private:
  DevicePtr device_ = Device::open("cpu");
  QueuePtr queue_ = std::make_shared<LaneQueue>(device_->context(), device_->handle());
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
};

TEST_F(Downloads, NeverLandInMemoryThatAnotherFrameHasHad) {
  const std::array stores{mirrored_store(), mirrored_store()};
  const std::array first_blocks{bytes_of(stores[0]).data(), bytes_of(stores[1]).data()};
  for (const Promised& download : {paint(stores[0], 1), paint(stores[1], 2)}) enqueue(download);
  for (size_t i = 0; i < stores.size(); ++i) {
    EXPECT_EQ(bytes_of(stores.at(i)).data(), first_blocks.at(i));
    EXPECT_THAT(bytes_of(stores.at(i)), testing::Each(static_cast<std::byte>(i + 1)));
  }
}

TEST_F(Downloads, ThatAreAbandonedShowNothing) {
  const StorePtr store = mirrored_store();
  const Promised download = paint(store, 1);
  try {
    throw opencl_error(CL_OUT_OF_RESOURCES, "the download");
  } catch (const Error&) {
    finish();
    download.fence->abandon();
  }
  EXPECT_THROW(bytes_of(store), Error);
}

}  // namespace
}  // namespace clvideo
