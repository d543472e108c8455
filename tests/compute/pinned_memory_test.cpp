#include "compute/stores/pinned_memory.hpp"

#include <gmock/gmock.h>

#include "compute/lane_queue.hpp"
#include "compute/plane_images.hpp"
#include "compute/stores/stores.hpp"

namespace clvideo {
namespace {

using testing::Each;

constexpr size_t kSize = 256;

TEST(ExchangeableBlocks, GoFromTheLastWhoHandedInThatSizeToTheFirstWhoAsks) {
  const DevicePtr device = Device::open("cpu");
  ExchangeableBlock first(device, kSize);
  ExchangeableBlock second(device, kSize);
  ExchangeableBlock larger(device, kSize + 1);
  const std::array before{first.data(), second.data(), larger.data()};
  for (ExchangeableBlock* block : {&first, &second, &first, &larger}) block->hand_in();
  const std::array after{first.data(), first.data(), second.data(), larger.data()};
  EXPECT_THAT(after, testing::ElementsAre(before[1], before[1], before[0], before[2]));
}

TEST(ExchangeableBlocks, AreAsManyAsTheirOwners) {
  const DevicePtr device = Device::open("cpu");
  const long holders = device.use_count();
  ExchangeableBlock staying(device, kSize);
  staying.hand_in();
  ExchangeableBlock(device, kSize).hand_in();
  EXPECT_EQ(device.use_count() - holders, 1) << "each block holds the device";
}

class Downloads : public testing::Test {
 protected:
  struct Waiting {
    FencePtr fence;
    Transfer transfer;
  };

  StorePtr mirrored_store() const {
    return make_store(device_, MemoryPath::image, kSize, counters_);
  }

  static std::span<const std::byte> bytes_of(const StorePtr& store) {
    return {HostMapping(*store, HostAccess::read).data(), store->size()};
  }

  // Paints the frame on the device, and leaves its download for later as an executor does.
  Waiting paint(const StorePtr& store, uint8_t code) const {
    const auto fence = std::make_shared<Fence>(device_);
    fence->promise(queue_);
    store->allocate_on_host();
    Store::Lease lease = store->lease(*queue_, DeviceAccess::overwrite, *fence).value();
    if (const auto* buffer = std::get_if<cl_mem>(&lease.location()))
      queue_->enqueueFillBuffer(cl::Buffer(*buffer, true), code, 0, store->size());
    Transfer transfer = lease.begin_download(*counters_);
    lease.commit(fence);
    return {fence, std::move(transfer)};
  }

  void enqueue(const Waiting& download) const {
    download.transfer(*queue_, *download.fence);
    queue_->flush();
    download.fence->fulfil();
  }

  // If `store` hands its block in, the other frame lands there.
  void expect_to_keep_its_block(const StorePtr& store, const std::byte* block) const {
    const StorePtr other = mirrored_store();
    for (const Waiting& download : {paint(other, 2), paint(store, 3)}) enqueue(download);
    EXPECT_NE(bytes_of(other).data(), block);
    EXPECT_EQ(bytes_of(store).data(), block);
  }

  const DevicePtr& device() const { return device_; }
  const QueuePtr& queue() const { return queue_; }

 private:
  // A test may lose it, so it is not the process's.
  DevicePtr device_ =
      std::make_shared<Device>(Device::open("cpu")->context(), Device::open("cpu")->handle());
  QueuePtr queue_ = std::make_shared<LaneQueue>(device_->context(), device_->handle());
  std::shared_ptr<Counters> counters_ = std::make_shared<Counters>();
};

TEST_F(Downloads, OfManyWaitingFramesTakeTurnsInOneBlock) {
  const std::array stores{mirrored_store(), mirrored_store(), mirrored_store()};
  std::vector<Waiting> line;
  line.reserve(3 * stores.size());
  for (const StorePtr& store : stores) line.push_back(paint(store, line.size()));
  std::vector<const std::byte*> targets;
  for (size_t frame = 0; frame < line.size(); ++frame) {
    const StorePtr& store = stores.at(frame % stores.size());
    enqueue(line[frame]);
    EXPECT_THAT(bytes_of(store), Each(static_cast<std::byte>(frame)));
    if (line.size() == 3 * stores.size()) continue;
    targets.push_back(bytes_of(store).data());
    line.push_back(paint(store, line.size()));
  }
  EXPECT_THAT(targets, Each(targets.front()));
}

TEST_F(Downloads, LeaveABlockToAFrameThatWasDroppedOnItsWayThere) {
  const StorePtr dropped = mirrored_store();
  const StorePtr other = mirrored_store();
  const Waiting unseen = paint(dropped, 1);
  const Waiting others = paint(other, 2);
  queue()->finish();
  cl::UserEvent bus_is_free(device()->context());
  const std::vector<cl::Event> awaited{bus_is_free};
  queue()->enqueueBarrierWithWaitList(&awaited);
  enqueue(unseen);
  const Waiting next = paint(dropped, 3);

  // On a queue of its own, so that it lands before the dropped frame does.
  const cl::CommandQueue faster(device()->context(), device()->handle());
  others.transfer(faster, *others.fence);
  faster.finish();
  others.fence->fulfil();
  bus_is_free.setStatus(CL_COMPLETE);
  enqueue(next);
  EXPECT_THAT(bytes_of(dropped), Each(std::byte{3}));
  EXPECT_THAT(bytes_of(other), Each(std::byte{2}));
}

TEST_F(Downloads, LeaveABlockToAFrameThatIsYetToBeUploadedFromIt) {
  const StorePtr store = mirrored_store();
  const std::byte* block = bytes_of(store).data();
  const auto upload = std::make_shared<Fence>(device());
  upload->promise(queue());
  store->lease(*queue(), DeviceAccess::fetch, *upload).value().commit(upload);
  expect_to_keep_its_block(store, block);
  upload->fulfil();
}

TEST_F(Downloads, KeepToTheirOwnBlocksOnceACommandHasFailed) {
  const StorePtr store = mirrored_store();
  const std::byte* block = bytes_of(store).data();
  device()->mark_lost();
  expect_to_keep_its_block(store, block);
}

TEST_F(Downloads, ThatAreAbandonedShowNothing) {
  const StorePtr store = mirrored_store();
  const Waiting download = paint(store, 1);
  try {
    throw opencl_error(CL_OUT_OF_RESOURCES, "the download");
  } catch (const Error&) {
    queue()->finish();
    download.fence->abandon();
  }
  EXPECT_THROW(bytes_of(store), Error);
}

TEST_F(Downloads, OfImagesShowNoOtherStreamBetweenTheirRows) {
  const FrameLayout padded{{{{16, 8}, 0, 32}}, kSize};
  const std::vector<std::byte> black(kSize);
  const StorePtr images = copy_to_device(device(), padded, black.data());
  ASSERT_TRUE(kernels_can_write_images(*device(), shapes_of(padded.planes)));
  std::fill_n(HostMapping(*images, HostAccess::write).data(), kSize, std::byte{0});
  const StorePtr other = mirrored_store();
  std::fill_n(HostMapping(*other, HostAccess::write).data(), kSize, std::byte{7});
  for (const Waiting& download : {paint(images, 0), paint(other, 7)}) enqueue(download);
  EXPECT_THAT(bytes_of(images), Each(std::byte{0}));
}

}  // namespace
}  // namespace clvideo
